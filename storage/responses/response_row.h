#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/postgres/sql.h"
#include "storage/responses/details.h"
#include "storage/responses/responses.h"

namespace cogd::storage {

inline constexpr std::string_view kResponseColumns = R"sql(
    student_id, exercise_id, score, max_score, is_time_given, event_id, revision, details, choice,
    unix_micros(answered_at) AS answered_micros)sql";

// `row` has kResponseColumns.
inline StoredEvent ToStored(pqxx::row_ref row) {
  StoredEvent stored{.event = {.student_id = row["student_id"].as<std::string>(),
                               .response = {.exercise = row["exercise_id"].as<std::string>(),
                                            .score = row["score"].as(0.0),
                                            .max_score = row["max_score"].as<double>(),
                                            .time = {row["answered_micros"].as<int64_t>(),
                                                     row["is_time_given"].as<bool>()}},
                               .event_id = row["event_id"].as(std::string()),
                               .revision = row["revision"].as<int64_t>(),
                               .choice = row["choice"].as(std::string())},
                     .is_voided = row["score"].is_null()};
  UnpackDetails(row["details"].view(), {&stored.event.response, 1});
  return stored;
}

// What a write needs to know of a stored response. Its event has the import that added it, unless
// a caller has also sent it outside any import.
struct ResponseRow {
  StoredEvent stored;
  std::string alias_id;
  int64_t arrival;
  int64_t stamp;
  int64_t writer;  // The transaction that wrote this state of the row.

  const ResponseEvent& event() const { return stored.event; }
  bool operator==(const ResponseRow&) const = default;
};

inline constexpr std::string_view kWriteColumns =
    ", is_time_assumed, import_id, alias_id, arrival, stamp, xmin::text AS writer ";

// `row` has kResponseColumns and kWriteColumns.
inline ResponseRow ToResponseRow(pqxx::row_ref row) {
  ResponseRow read{ToStored(row), row["alias_id"].as(std::string()), row["arrival"].as<int64_t>(),
                   row["stamp"].as<int64_t>(), row["writer"].as<int64_t>()};
  read.stored.is_time_assumed = row["is_time_assumed"].as<bool>();
  read.stored.event.import_id = row["import_id"].as<std::optional<int>>();
  return read;
}

inline std::optional<double> ScoreOf(const StoredEvent& stored) {
  return stored.is_voided ? std::nullopt : std::optional(stored.event.response.score);
}

inline std::optional<std::string> GivenTimeOf(const ResponseEvent& event) {
  return ToSqlTime(event.response.time.IfGiven());
}

}  // namespace cogd::storage
