#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/course/attempt_policy.h"
#include "model/parameters/model.h"
#include "model/student/posterior.h"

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

// Observations point into `model`. `attempts` come earliest first, and only those that count are
// used.
std::vector<Observation> Observe(const Model& model, std::vector<Response> attempts,
                                 AttemptPolicy policy = AttemptPolicy::kFirst);
// `responses` are those of a student in the data set that the model was trained on.
std::vector<Observation> Observe(const Model& model, std::span<const NumberedResponse> responses);

// A student's proficiency at each node of the model's tree.
std::vector<Proficiency> Diagnose(const Model& model, std::span<const Observation> observations,
                                  double mastery_threshold);
// For a caller who has the observations' posterior already.
std::vector<Proficiency> Diagnose(const Model& model, std::span<const Observation> observations,
                                  const Posterior& posterior, double mastery_threshold);

}  // namespace cogd
