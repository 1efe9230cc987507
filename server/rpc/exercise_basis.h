#pragma once

#include "cogd/v1/exercise.pb.h"
#include "model/parameters/model.h"

namespace cogd {

inline v1::ExerciseBasis BasisOf(const Exercise& exercise) {
  if (exercise.response_count > 0) return v1::EXERCISE_BASIS_TRAINED;
  return exercise.labels.given.empty() ? v1::EXERCISE_BASIS_TYPICAL : v1::EXERCISE_BASIS_LABELS;
}

}  // namespace cogd
