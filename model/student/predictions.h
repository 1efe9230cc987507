#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/student/student.h"

namespace cogd {

// A score to predict for one student.
struct Question {
  std::string_view exercise_id;
  AsOf at;
};

// Whether a prediction for `at` may use a response. One of that very time may be what is predicted.
inline bool IsKnownAt(ResponseTime time, AsOf at) { return !at || time.unix_micros < *at; }

// The expected score for each question, from those of the attempts that are earlier than it.
// `attempts` come earliest first.
std::vector<double> PredictScores(const Model& model, std::span<const Response> attempts,
                                  AttemptPolicy policy, std::span<const Question> questions);

// The expected score of each attempt, from the earlier ones alone. Where ability stands still, each
// costs as much as a diagnosis.
std::vector<double> PredictForward(const Model& model, std::span<const Observation> attempts,
                                   AttemptPolicy policy = AttemptPolicy::kAll);

}  // namespace cogd
