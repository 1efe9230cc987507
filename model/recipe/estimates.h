#pragma once

#include <cstdint>
#include <vector>

#include "model/course/concept_scores.h"
#include "model/likelihood/response_curve.h"

namespace cogd {

// A score to predict. A student or exercise that the data set lacks has the number after its last.
struct Query {
  int32_t student;
  int32_t exercise;

  bool operator==(const Query&) const = default;
};

// What a model for comparison leaves behind. Unlike a Model, it can say nothing of later answers.
struct Estimates {
  std::vector<float> predictions;                    // By query.
  ConceptScores proficiency;                         // Students by leaves, 0 to 1.
  std::vector<std::vector<ConceptWeight>> inferred;  // By exercise: its likeliest leaves, if any.
};

}  // namespace cogd
