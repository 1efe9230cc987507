#pragma once

#include <cstdint>

namespace cogd {

// What training saw of an exercise that may show a fault in it. Predictions do not use it. An
// estimate whose standard error is 0 was not made.
struct ExerciseStatistics {
  // Of one attempt for each student.
  float mean_score = 0;
  // The logit's slope by the ability that the students' other answers show. Unlike the
  // discrimination it has no prior, and may be negative.
  float slope = 0;
  float slope_error = 0;
  // How much the difficulty rose at `drift_micros`, the time when the evidence for a change is
  // strongest.
  float drift = 0;
  float drift_error = 0;
  int64_t drift_micros = 0;
  // An exercise with nearly the same text, or -1.
  int32_t duplicate_of = -1;
  float similarity = 0;

  bool operator==(const ExerciseStatistics&) const = default;
};

}  // namespace cogd
