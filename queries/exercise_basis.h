#pragma once

#include "cogd/v1/exercise.pb.h"
#include "model/parameters/model.h"

namespace cogd {

inline v1::ExerciseBasis BasisOf(const Exercise& exercise) {
  if (exercise.curve.is_anchored) return v1::EXERCISE_BASIS_ANCHOR;
  if (exercise.response_count > 0) return v1::EXERCISE_BASIS_TRAINED;
  if (!exercise.labels.given.empty()) return v1::EXERCISE_BASIS_LABELS;
  return exercise.has_content ? v1::EXERCISE_BASIS_RECORD : v1::EXERCISE_BASIS_TYPICAL;
}

}  // namespace cogd
