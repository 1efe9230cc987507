#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "storage/responses.h"
#include "storage/sql.h"

namespace cogd::storage {

inline constexpr std::string_view kResponseColumns = R"sql(
    student_id, exercise_id, score, max_score, is_time_given, event_id, revision,
    unix_micros(answered_at) AS answered_micros)sql";

// `row` has kResponseColumns.
inline StoredResponse ToStored(pqxx::row_ref row) {
  StoredResponse stored{.response = {.student_id = row["student_id"].as<std::string>(),
                                     .exercise_id = row["exercise_id"].as<std::string>(),
                                     .score = row["score"].as(0.0),
                                     .max_score = row["max_score"].as<double>(),
                                     .event_id = row["event_id"].as(std::string()),
                                     .revision = row["revision"].as<int64_t>()},
                        .answered_at = ToTime(row["answered_micros"]),
                        .is_voided = row["score"].is_null()};
  if (row["is_time_given"].as<bool>()) stored.response.occurred_at = stored.answered_at;
  return stored;
}

}  // namespace cogd::storage
