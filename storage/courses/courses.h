#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "model/course/reporting_scale.h"
#include "model/student/diagnosis.h"
#include "storage/postgres/database.h"

namespace cogd::storage {

struct CourseSettings {
  double mastery_threshold = kDefaultMasteryThreshold;
  bool retrain_automatically = true;
  int64_t min_new_responses = 1000;
  absl::Duration debounce = absl::Seconds(30);
  int64_t seed = 0;
  AttemptPolicy attempt_policy = AttemptPolicy::kAll;
  int kept_models = 5;  // For this limit and the next, 0 keeps all.
  int kept_models_with_snapshots = 0;
  bool keeps_monthly_models = true;
  std::optional<double> new_exercise_share;
  ReportingScale reporting;
  double max_exposure = 0;  // 0 neither caps nor counts.
};

struct Course {
  int64_t key;  // The first column of every key in the other tables. It is never reused.
  std::string id;
  CourseSettings settings;
  int64_t watermark;
  int64_t response_count;
  int64_t catalog_revision;      // 0 until the course has concepts or exercise records.
  int64_t active_model_version;  // 0 until it has a model.
  bool is_model_pinned;
  int64_t response_changes;  // Responses ever stored, regraded, voided or erased.
  int64_t erasure_count;
  absl::Time created_at;
  // The run of Postgres that gave this row. Versions and revisions from another run may have been
  // lost and given out again, so a cache must not trust them.
  int64_t postgres_run;
  bool is_written_in_run;
  int64_t activation_count;  // Rises even if the model was active before.
  int64_t last_stamp;
};

// Everything in storage/ that takes a course id gives NOT_FOUND for an unknown one.

// With a `source_id`, it starts with that course's catalogue and active model.
absl::StatusOr<Course> CreateCourse(Database& database, std::string_view id,
                                    const CourseSettings& settings,
                                    std::string_view source_id = "");
absl::StatusOr<Course> GetCourse(Database& database, std::string_view id);
// Those of these courses that exist and can be reached, in the order of their ids.
absl::StatusOr<std::vector<Course>> GetCourses(Database& database, std::vector<std::string> ids);

// Lists the courses in `among`, or all courses if it is absent.
absl::StatusOr<std::vector<Course>> ListCourses(
    Database& database, const std::optional<std::vector<std::string>>& among,
    std::string_view after_id, int limit);
// `edit` runs under the course's lock, so concurrent edits of different settings all take effect.
absl::StatusOr<Course> EditSettings(Database& database, std::string_view id,
                                    absl::FunctionRef<absl::Status(CourseSettings&)> edit);

}  // namespace cogd::storage
