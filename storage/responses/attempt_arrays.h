#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/course/response.h"
#include "storage/postgres/sql.h"
#include "storage/responses/details.h"

// Many attempts in one row, which can then have the course's columns too.
namespace cogd::storage {

inline constexpr std::string_view kAttemptArrays = R"sql(
    coalesce(array_agg(exercise_id), '{}') exercise_ids,
    coalesce(array_agg(score), '{}') scores,
    coalesce(array_agg(max_score), '{}') max_scores,
    coalesce(string_agg(timestamptz_send(answered_at), ''), '') times,
    coalesce(array_agg(is_time_given), '{}') are_times_given,
    coalesce(string_agg(details, decode('00', 'hex')), '') details)sql";

// A time in Postgres's binary form is exact, and costs less than arithmetic in SQL. `column` has
// such times one after another, each as 16 hex digits of microseconds since 2000.
inline int64_t UnixMicrosAt(std::string_view column, size_t place) {
  constexpr int64_t kStartOf2000 = 946'684'800'000'000;
  const std::string_view digits = column.substr(2 + 16 * place, 16);
  uint64_t bits = 0;
  std::from_chars(digits.begin(), digits.end(), bits, 16);
  return static_cast<int64_t>(bits) + kStartOf2000;
}

// `row` has kAttemptArrays.
inline std::vector<Response> ToResponses(pqxx::row_ref row) {
  std::vector<std::string> exercise_ids = ToVector<std::string>(row["exercise_ids"]);
  const std::vector<double> scores = ToVector<double>(row["scores"]);
  const std::vector<double> max_scores = ToVector<double>(row["max_scores"]);
  const std::string_view times = row["times"].view();
  const std::vector<bool> are_times_given = ToVector<bool>(row["are_times_given"]);
  std::vector<Response> responses;
  responses.reserve(scores.size());
  for (size_t i = 0; i < scores.size(); ++i) {
    responses.push_back({std::move(exercise_ids[i]),
                         scores[i],
                         max_scores[i],
                         {UnixMicrosAt(times, i), are_times_given[i]}});
  }
  UnpackDetails(row["details"].view(), responses);
  return responses;
}

}  // namespace cogd::storage
