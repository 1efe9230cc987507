#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "model/course/response.h"
#include "storage/courses/courses.h"
#include "storage/postgres/database.h"

// Reads a course's answers in the order of their writes. A corrected answer has left its place for
// that of its last correction, and a voided or erased one has none.
namespace cogd::storage {

struct LogPlace {
  int64_t watermark;
  int64_t arrival = -1;  // The default comes before all of the write's answers.
};

// Where a model's training left the log.
struct LogStart {
  Course course;  // When this was read.
  int64_t watermark;
  int64_t response_changes;
  // The responses that the training had, even if they have been corrected since.
  std::string trained_arrivals;
  bool has_undone_responses;  // Whether an undo has deleted any of those.
};

// Version 0 starts before the first write.
absl::StatusOr<LogStart> ReadLogStart(Database& database, const Course& course,
                                      int64_t model_version);

struct LoggedAnswer {
  std::string student_id;
  Response response;
  LogPlace place;
  bool is_trained;  // Whether it is among the start's `trained_arrivals`.
};

// A course and some of its answers, at one instant.
struct LogPage {
  Course course;
  std::vector<LoggedAnswer> answers;
};

absl::StatusOr<LogPage> ReadLog(Database& database, const LogStart& start, LogPlace after,
                                int limit);

// Whether the answers that were read at `earlier` may have been changed, moved or removed by
// `later`.
bool IsLogRewritten(const Course& earlier, const Course& later);

}  // namespace cogd::storage
