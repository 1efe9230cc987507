#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace cogd {

// The time that a question is about, in microseconds since 1970. Without one, the question is about
// the time of the student's last answer.
using AsOf = std::optional<int64_t>;

// When a response was given.
struct ResponseTime {
  int64_t unix_micros : 63 = 0;
  // False if the caller sent no time. A stored response then has the time of its arrival, which
  // puts it in order but says nothing about when the student answered.
  bool is_given : 1 = false;

  static ResponseTime Given(int64_t unix_micros) { return {unix_micros, true}; }

  AsOf IfGiven() const { return is_given ? AsOf(int64_t{unix_micros}) : std::nullopt; }
  bool operator==(const ResponseTime&) const = default;
};

// One attempt of a student at an exercise. This record goes unchanged from a file or a request,
// through Postgres and the trainer's input, to the model.
template <typename ExerciseKey>
struct BasicResponse {
  ExerciseKey exercise;
  double score = 0;
  double max_score = 1;
  ResponseTime time;

  // The score as a share of the full score, from 0 to 1.
  double Fraction() const { return score / max_score; }

  // The same response, with its exercise named in another way.
  template <typename OtherKey>
  BasicResponse<OtherKey> WithExercise(OtherKey key) const {
    return {std::move(key), score, max_score, time};
  }

  bool operator==(const BasicResponse&) const = default;
};

// With the caller's id for the exercise.
using Response = BasicResponse<std::string>;
// With the exercise's number in a data set, which may hold many millions of responses.
using NumberedResponse = BasicResponse<int32_t>;

}  // namespace cogd
