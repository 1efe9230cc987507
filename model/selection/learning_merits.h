#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/selection/bank.h"
#include "model/student/readiness.h"

namespace cogd {

// Ranks the exercises of the concept that a student is to learn. It favours those that are surely
// on that concept, need nothing that is blocked, are new to the student, and suit their level.
class LearningMerits {
 public:
  // `candidates` ascend, and `misses` comes from Practice::Misses for them.
  LearningMerits(const Bank& bank, std::span<const int> candidates, const Eigen::ArrayXf& misses,
                 std::span<const Observation> observations, std::span<const Readiness> readiness);

  bool HasExercises(int leaf) const { return !by_leaf_[leaf].empty(); }
  // By candidate. Those on other concepts have minus infinity.
  Eigen::ArrayXf On(int leaf) const;

 private:
  Eigen::Index candidate_count_;
  std::vector<std::vector<Entry>> by_leaf_;  // A place among the candidates, and its merit.
};

}  // namespace cogd
