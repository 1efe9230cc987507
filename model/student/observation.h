#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "model/course/attempt_policy.h"
#include "model/course/response.h"
#include "model/course/sparse_rows.h"
#include "model/parameters/model.h"

namespace cogd {

// A response, joined to what a model knows of its exercise. It points into that model.
struct Observation {
  const ResponseCurve* curve;
  double score;            // 0 to 1.
  bool is_trained = true;  // False if the exercise is newer than the model.
  // Tells repeats of one exercise. It is the exercise's number in the model, or a negative hash of
  // an id that the model lacks.
  int64_t exercise = 0;
  ResponseTime time;

  double Fraction() const { return score; }
};

// An answer that is yet to come, so its score is 0.
Observation Upcoming(const Model& model, std::string_view exercise_id, AsOf at = {});

Observation Observe(const Model& model, const Response& attempt);

// `attempts` come earliest first. Those after `at` are left out, and then those that do not count.
// A stored attempt without a time of its own is known from its arrival on.
std::vector<Observation> Observe(const Model& model, std::span<const Response> attempts,
                                 AttemptPolicy policy = AttemptPolicy::kFirst, AsOf at = {});

// These two take a student's row of the data set that the model was trained on.
std::vector<Observation> Observe(const Model& model, std::span<const NumberedResponse> responses);
std::vector<Observation> ObserveScores(const Model& model, std::span<const Entry> scores);

}  // namespace cogd
