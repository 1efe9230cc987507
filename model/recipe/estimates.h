#pragma once

#include <cstdint>
#include <vector>

#include "model/course/concept_scores.h"
#include "model/course/labels.h"
#include "model/course/response.h"
#include "model/items/response_curve.h"

namespace cogd {

// A score to predict. A student or exercise that the data set lacks has the number after its last.
struct Query {
  int32_t student;
  int32_t exercise;

  bool operator==(const Query&) const = default;
};

// All that a model for comparison is asked to predict. It learns from none of this.
struct Queries {
  std::vector<Query> pairs;  // Each is predicted from all of its student's answers.
  // The answers of students whom the data set lacks. Each is predicted from those before it.
  std::vector<std::vector<NumberedResponse>> new_students;
  // The labelled exercises among those answers that the data set lacks. Their numbers follow the
  // one that stands for an unknown exercise.
  std::vector<Labels> new_exercises;
};

// The results of a model for comparison. Unlike a Model, they cannot answer further questions.
struct Estimates {
  std::vector<float> predictions;                    // The pairs', then the new students'.
  ConceptScores proficiency;                         // Students by leaves, 0 to 1.
  std::vector<std::vector<ConceptWeight>> inferred;  // By exercise: its likeliest leaves, if any.
};

}  // namespace cogd
