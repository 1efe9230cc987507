#pragma once

#include <cstdint>
#include <string_view>

#include <absl/status/statusor.h>

#include "storage/database.h"

// The operations that delete data permanently.
namespace cogd::storage {

struct Erasure {
  int64_t response_count = 0;
  int64_t snapshot_count = 0;
  int64_t watermark = 0;
};

// A job that has read the student's responses can no longer publish.
absl::StatusOr<Erasure> EraseStudent(Database& database, std::string_view course_id,
                                     std::string_view student_id);

absl::Status DeleteCourse(Database& database, std::string_view course_id);

// Deletes the models and snapshots that the course's settings no longer keep.
absl::Status ApplyRetention(Database& database, std::string_view course_id);

}  // namespace cogd::storage
