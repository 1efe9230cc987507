#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "model/student/observation.h"

// Where ability stands still, nothing tells skill from the memory of a solution. A student's
// attempts at one exercise then weigh as much as one answer, whose score is their mean.
namespace cogd {

// One observation for each exercise, in the order of the first attempts, if the model pools them.
std::vector<Observation> PoolRepeats(const Model& model, std::span<const Observation> observations);

// Pools one student's attempts as they come.
template <typename ExerciseKey>
class RepeatPool {
 public:
  // Returns how far a repeat moves the exercise's mean score, and nothing for a first attempt.
  std::optional<double> Add(const ExerciseKey& exercise, double score) {
    auto& [attempts, mean] = pools_[exercise];
    const double step = (score - mean) / ++attempts;
    mean += step;
    return attempts > 1 ? std::optional(step) : std::nullopt;
  }

 private:
  struct Pool {
    int attempts = 0;
    double mean = 0;
  };

  std::map<ExerciseKey, Pool> pools_;
};

}  // namespace cogd
