#pragma once

#include <functional>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/selection/bank.h"
#include "model/selection/candidates.h"
#include "model/student/readiness.h"

namespace cogd {

// Ranks the exercises of the concept that a student is to learn. It favours those that are surely
// on that concept, need nothing that is blocked, are new to the student, and suit their level.
class LearningMerits {
 public:
  // Gives the miss of an exercise that the student may remember. It is costly, so it is asked only
  // about the exercises of a concept that is ranked.
  using MissOfRepeat = std::function<float(int exercise)>;

  // `misses` comes from Practice::Misses for the candidates, and also holds for repeats if
  // `miss_of_repeat` is empty. The other arguments must outlive this.
  LearningMerits(const Bank& bank, const Candidates& candidates, Eigen::ArrayXf misses,
                 MissOfRepeat miss_of_repeat, std::span<const Readiness> readiness);

  bool HasExercises(int leaf) const { return !by_leaf_[leaf].empty(); }
  // By candidate. Those on other concepts have minus infinity.
  Eigen::ArrayXf On(int leaf) const;

 private:
  float CostOf(int place) const;

  const Bank* bank_;
  const Candidates* candidates_;
  Eigen::ArrayXf misses_;
  MissOfRepeat miss_of_repeat_;
  std::span<const Readiness> readiness_;
  std::vector<std::vector<int>> by_leaf_;  // Places among the candidates.
};

}  // namespace cogd
