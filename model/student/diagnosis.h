#pragma once

#include <span>
#include <vector>

#include "model/parameters/model.h"
#include "model/student/belief.h"
#include "model/student/observation.h"

namespace cogd {

inline constexpr double kDefaultMasteryThreshold = 0.8;

// What a student knows of one concept or chapter.
struct Proficiency {
  double expected;  // The expected score on its typical exercise.
  double lower;     // `lower` to `upper` is a 90% interval for that score.
  double upper;
  double mastery_probability;  // The chance that it is above the threshold.
  int answers;                 // How many of the student's answers bear on it.
};

// The proficiency at each node of the model's tree, where `answers` has their counts.
std::vector<Proficiency> DiagnosisOf(const Model& model, std::span<const int> answers,
                                     const Belief& belief, double mastery_threshold);

// The curve of a node's typical exercise itself, not of one drawn around it. It has no relevance.
ResponseCurve TypicalCurve(const Model& model, int node);

}  // namespace cogd
