#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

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

// One of the numbers that a response carries.
struct ResponseField {
  // Its name in the protos' `Response` and `Answer`, and as a column of users' tables.
  std::string_view name;
  uint32_t tag = 0;  // From 1. Databases hold it, so it is never changed or used again.
  // A detail is optional evidence, such as a duration. It is stored as its first sender gave it,
  // and takes no part in regrades or in telling responses apart.
  bool is_detail = true;
  // The range of a detail.
  double least = 0;
  double most = std::numeric_limits<int32_t>::max();
};

// The table of fields, which the protos' converters, files, Postgres and the trainer's input all
// follow. It calls `visit` with each field and with that member of each of the responses.
//
// A new detail needs a row here, a std::optional<double> or std::optional<int32_t> in
// BasicResponse, and an optional field of that name and type in both messages.
template <typename Visit, typename... Responses>
void ForEachField(const Visit& visit, Responses&... responses) {
  visit(ResponseField{.name = "score", .tag = 1, .is_detail = false}, responses.score...);
  visit(ResponseField{.name = "max_score", .tag = 2, .is_detail = false}, responses.max_score...);
}

// These read and write the member of any field. Its type must be able to hold `value`.
inline std::optional<double> FieldValue(std::optional<double> member) { return member; }
inline void SetFieldValue(double& member, double value) { member = value; }
template <typename Number>
void SetFieldValue(std::optional<Number>& member, double value) {
  member = static_cast<Number>(value);
}

struct ResponseCurve;

// What was known of an exercise when a stored answer to it arrived. Null means what is known now.
struct CurveThen {
  const ResponseCurve* curve = nullptr;

  // It does not tell responses apart.
  bool operator==(const CurveThen& /*other*/) const { return true; }
};

// One attempt of a student at an exercise. This record goes unchanged from a file or a request,
// through Postgres and the trainer's input, to the model.
template <typename ExerciseKey>
struct BasicResponse {
  ExerciseKey exercise;
  double score = 0;
  double max_score = 1;
  ResponseTime time;
  // Only serving has it, so a data set spends no memory on it.
  [[no_unique_address]] std::conditional_t<std::is_integral_v<ExerciseKey>, std::monostate,
                                           CurveThen> then;

  // The score as a share of the full score, from 0 to 1.
  double Fraction() const { return score / max_score; }

  // The same response, with its exercise named in another way.
  template <typename OtherKey>
  BasicResponse<OtherKey> WithExercise(OtherKey key) const {
    BasicResponse<OtherKey> other{.exercise = std::move(key), .time = time};
    ForEachField([](const ResponseField&, auto& to, const auto& from) { to = from; }, other, *this);
    return other;
  }

  bool operator==(const BasicResponse&) const = default;
};

// With the caller's id for the exercise.
using Response = BasicResponse<std::string>;
// With the exercise's number in a data set, which may hold many millions of responses.
using NumberedResponse = BasicResponse<int32_t>;

}  // namespace cogd
