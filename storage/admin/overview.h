#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"

// The state of a whole installation, for monitoring.
namespace cogd::storage {

struct CourseOverview {
  std::string id;
  int64_t responses_since_training;  // Stored or corrected since the active model's data was read.
  bool has_last_job_failed;          // A rejected job counts as failed.
  bool was_last_job_rejected;
  // Of the active model.
  std::optional<double> model_age_seconds;
  std::optional<double> log_loss;
  std::optional<double> irt_log_loss;
  // Of its live accuracy. The figures mean nothing without answers.
  int64_t live_answers;
  double live_log_loss;
  double live_constant_log_loss;
  double live_calibration_error;
};

struct Overview {
  int64_t waiting_jobs;
  int64_t running_jobs;
  double longest_wait_seconds;  // Among the jobs that a free worker would take.
  int64_t course_count;
  int64_t failing_course_count;         // Those whose last job failed or was rejected.
  int64_t unreachable_course_count;     // Their node is down, so only `course_count` has them.
  std::vector<CourseOverview> courses;  // The most recently written ones.
};

absl::StatusOr<Overview> ReadOverview(Database& database, int max_courses);

// Fails as a write would, but changes nothing.
absl::Status CheckWritable(Database& database);

}  // namespace cogd::storage
