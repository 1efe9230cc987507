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
inline StoredEvent ToStored(pqxx::row_ref row) {
  return {.event = {.student_id = row["student_id"].as<std::string>(),
                    .response = {.exercise = row["exercise_id"].as<std::string>(),
                                 .score = row["score"].as(0.0),
                                 .max_score = row["max_score"].as<double>(),
                                 .time = {row["answered_micros"].as<int64_t>(),
                                          row["is_time_given"].as<bool>()}},
                    .event_id = row["event_id"].as(std::string()),
                    .revision = row["revision"].as<int64_t>()},
          .is_voided = row["score"].is_null()};
}

}  // namespace cogd::storage
