#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "model/data_set.h"
#include "model/diagnosis.h"
#include "storage/courses.h"
#include "storage/database.h"

namespace cogd::storage {

struct Response {
  std::string student_id;
  std::string exercise_id;
  double score = 0;
  double max_score = 1;
  std::optional<absl::Time> occurred_at;
  std::string event_id;  // Empty for none.

  bool operator==(const Response&) const = default;
};

enum class Outcome : uint8_t { kAccepted, kDuplicate, kConflicting };

struct Receipt {
  std::vector<Outcome> outcomes;  // By response.
  int64_t watermark;
};

// Stores valid responses in one transaction, and returns after its commit.
absl::StatusOr<Receipt> RecordResponses(Database& database, std::string_view course_id,
                                        std::span<const Response> responses);

// A course and some of its students' attempts, at one instant.
struct LiveAttempts {
  Course course;
  std::vector<std::vector<Attempt>> by_student;  // Earliest first.
};

// One query.
absl::StatusOr<LiveAttempts> ReadAttempts(Database& database, std::string_view course_id,
                                          const std::vector<std::string>& student_ids);

absl::StatusOr<std::vector<std::string>> ListStudents(Database& database, int64_t course_key,
                                                      std::string_view after_id, int limit);

// All of a course at one instant: exactly the writes up to `course.watermark`.
struct TrainingData {
  Course course;
  DataSet data;
};

absl::StatusOr<TrainingData> ReadTrainingData(Database& database, std::string_view course_id);

}  // namespace cogd::storage
