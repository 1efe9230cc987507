#pragma once

#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include "model/selection/bank.h"
#include "model/student/diagnosis.h"

namespace cogd {

// Ranks exercises for practice and review. It favours those on weak concepts whose chance of
// success is near the wanted one.
class Practice {
 public:
  // `mean` comes from Student::MeanWithStyles. `nodes` are the concepts to practise, which
  // `diagnosis` covers. `bank` must outlive this.
  Practice(const Bank& bank, const Eigen::VectorXd& mean, std::span<const Proficiency> diagnosis,
           std::span<const int> nodes, double success_rate);

  // Replaces the chance that the student's abilities imply. A student who remembers an exercise
  // does better at it than at a new one.
  void SetChance(int exercise, double chance);

  // What it costs that a chance is not the wanted one.
  float Miss(double chance) const;
  // The same for each exercise. `exercises` ascend, and `kappa` comes from InformationGain's
  // forecast for them.
  Eigen::ArrayXf Misses(std::span<const int> exercises, const Eigen::ArrayXf& kappa) const;
  // Higher is better. Only the miss beyond the least in its concept counts against an exercise, so
  // a weak concept comes first even if all of its exercises are hard.
  Eigen::ArrayXf Merits(std::span<const int> exercises, const Eigen::ArrayXf& kappa) const;

  // Makes the exercise's concepts less urgent, so that a set of exercises has some variety.
  void Expect(int exercise);

 private:
  const Bank* bank_;
  Eigen::VectorXf mean_;
  Eigen::VectorXf weakness_;  // By dimension: 1 - proficiency, or 0 if it is not to be practised.
  float success_rate_;
  std::vector<std::pair<int, float>> set_chances_;
};

}  // namespace cogd
