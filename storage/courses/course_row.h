#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "storage/courses/course_keys.h"
#include "storage/courses/courses.h"
#include "storage/postgres/sql.h"

// The course's row, for the other repositories. Its lock orders all writes to the course.
namespace cogd::storage {

// This avoids unix_micros, because Postgres would set up that function again for every live read.
inline constexpr std::string_view kCourseColumns = R"sql(
    course_key, course_id, mastery_threshold, retrain_automatically, min_new_responses,
    debounce_micros, seed, watermark, response_count, catalog_revision, active_model_version,
    attempt_policy, kept_models, kept_models_with_snapshots, is_model_pinned, response_changes,
    erasure_count, new_exercise_share, keeps_monthly_models, written_run, postgres_run(),
    scale_origin, scale_unit, level_names, cut_scores, max_exposure,
    activation_count, last_stamp, (extract(EPOCH FROM created_at) * 1000000)::bigint AS created_at)sql";

// `rows` have kCourseColumns, and are empty if there is no course `id`.
absl::StatusOr<Course> CourseOf(const pqxx::result& rows, std::string_view id);

absl::StatusOr<Course> FindCourse(Transaction& transaction, int64_t key, std::string_view id);
// Keeps the course from being deleted, without blocking other writes. A write that locks the
// course's row only at its end calls this first.
absl::StatusOr<Course> HoldCourse(Transaction& transaction, std::string_view id);
absl::StatusOr<Course> LockCourse(Transaction& transaction, std::string_view id);

// A number that a write puts on the responses that it changes, and then gives to AdvanceWatermark.
// The million numbers after it are free for the arrivals of new responses.
int64_t NewStamp(Transaction& transaction, const Course& course);

struct Change {
  int64_t changed_responses = 0;
  int64_t to_response_count = 0;
  bool to_catalog = false;
  bool is_erasure = false;
  std::optional<int64_t> stamp;  // If any response changed.
};

// Locks the course, counts the change and returns the new watermark. Both this and NewStamp need
// the course as this transaction has read it.
int64_t AdvanceWatermark(Transaction& transaction, const Course& course, Change change);

}  // namespace cogd::storage
