#pragma once

#include <cstdint>
#include <string_view>

#include <absl/status/statusor.h>

#include "storage/database.h"
#include "storage/responses.h"

// The operations that delete data permanently.
namespace cogd::storage {

struct Erasure {
  int64_t response_count = 0;
  int64_t snapshot_count = 0;
  int64_t watermark = 0;
};

// A transaction that deletes responses calls this first, so that CatchUpWithErasures and other
// changes to stored responses wait for it.
void StartErasing(Transaction& transaction, int64_t course_key);

struct DeletedResponses {
  int64_t all;
  int64_t scored;  // Those that were not voided.
};

// Deletes the responses that have `value` in `column`, and notes that for the list of changes.
DeletedResponses DeleteResponses(Transaction& transaction, int64_t course_key,
                                 std::string_view column, std::string_view value, int64_t stamp);

// A job that has read the student's responses publishes no snapshot of them.
absl::StatusOr<Erasure> EraseStudent(Database& database, std::string_view course_id,
                                     std::string_view student_id);

// Deletes the new model's snapshots of the students who were erased since `read`, and makes further
// erasures wait until the transaction ends. Writers need not wait. Returns the course's erasure
// count.
absl::StatusOr<int64_t> CatchUpWithErasures(Transaction& transaction, const TrainingData& read,
                                            int64_t model_version);

absl::Status DeleteCourse(Database& database, std::string_view course_id);

// Deletes the models and snapshots that the course's settings no longer keep.
absl::Status ApplyRetention(Database& database, std::string_view course_id);

}  // namespace cogd::storage
