#pragma once

#include <string>
#include <vector>

#include "cogd/v1/exam.pb.h"
#include "cogd/v1/exercise.pb.h"

namespace cogd {

// What a course's report says about its overall scores.
struct ExamEvidence {
  // Keeps the most answered of the exercises that have parameters.
  void AddExercises(const v1::ListExercisesResponse& page);

  v1::GetPrecisionResponse precision;  // Empty if the course has no bank.
  std::vector<v1::Exercise> exercises;
  int64_t exercise_count = 0;  // With those that were not kept.
  v1::ListOptionsResponse suspects;
  v1::ListExposuresResponse exposures;
};

std::string ExamSections(const ExamEvidence& evidence);

}  // namespace cogd
