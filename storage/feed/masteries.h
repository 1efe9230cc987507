#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "model/course/response.h"
#include "storage/postgres/database.h"

// The recorded masteries, which following.h keeps up to date.
namespace cogd::storage {

// A leaf concept that a student has mastered at some time. Times are in microseconds since 1970.
struct RecordedMastery {
  std::string student_id;
  std::string concept_id;
  bool is_held = false;
  int64_t gained_at = 0;
  AsOf due_at;  // When it was or will be lost. One that is not held always has this.
  AsOf earliest_due_at;
  AsOf latest_due_at;

  bool operator==(const RecordedMastery&) const = default;
};

std::vector<RecordedMastery> ReadMasteries(Transaction& transaction, int64_t course_key,
                                           const std::vector<std::string>& student_ids);
void WriteMasteries(Transaction& transaction, int64_t course_key,
                    std::span<const RecordedMastery> masteries);
void DeleteMasteries(Transaction& transaction, int64_t course_key,
                     std::span<const RecordedMastery> masteries);

struct ReviewQuery {
  std::optional<std::vector<std::string>> student_ids;  // Default: all.
  AsOf due_by;                                          // Default: now.
  RecordedMastery after;  // The last of the page before, if it has `due_at`.
  int limit = 0;
};

// In the order of their due times, students and concepts.
absl::StatusOr<std::vector<RecordedMastery>> ListDueReviews(Database& database, int64_t course_key,
                                                            const ReviewQuery& query);

}  // namespace cogd::storage
