#pragma once

#include <span>

#include <Eigen/Core>

#include "model/selection/bank.h"
#include "model/student/diagnosis.h"

namespace cogd {

// Ranks exercises for practice: on weak concepts, and near a wanted chance of success.
class Practice {
 public:
  // `mean` is a Predictor's. `nodes` are the concepts to practise, which `diagnosis` covers. `bank`
  // must outlive this.
  Practice(const Bank& bank, const Eigen::VectorXd& mean, std::span<const Proficiency> diagnosis,
           std::span<const int> nodes, double success_rate);

  // Higher is better. `kappa` is the exercises' forecast.
  Eigen::ArrayXf Merits(std::span<const int> exercises, const Eigen::ArrayXf& kappa) const;

  // Makes the exercise's concepts less urgent, so that a set of exercises has some variety.
  void Expect(int exercise);

 private:
  const Bank* bank_;
  Eigen::VectorXf mean_;
  Eigen::VectorXf weakness_;  // By dimension: 1 - proficiency, or 0 if it is not to be practised.
  float success_rate_;
};

}  // namespace cogd
