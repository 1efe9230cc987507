#include "storage/training/retention.h"

#include <string>
#include <vector>

#include "storage/cluster/all_courses.h"
#include "storage/courses/course_row.h"
#include "storage/feed/events.h"
#include "storage/postgres/locks.h"
#include "storage/training/encodings.h"
#include "storage/training/snapshots.h"

namespace cogd::storage {
namespace {

absl::Status DeleteUnkept(Transaction& transaction, std::string_view course_id) {
  ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
  const CourseSettings& settings = course.settings;
  const pqxx::result due = Run(transaction, R"sql(
      SELECT array_agg(model_version) FILTER (WHERE $3 > 0 AND rank > $3 AND NOT is_monthly),
             array_agg(model_version) FILTER (
                 WHERE $4 > 0 AND rank > $4 AND NOT is_monthly AND has_snapshots),
             array_agg(model_version) FILTER (WHERE has_erased_student AND has_bytes)
      FROM (SELECT model_version, has_snapshots, has_erased_student, used_at,
                   octet_length(model_bytes) > 0 AS has_bytes,
                   rank() OVER (PARTITION BY rejection = '' ORDER BY model_version DESC),
                   $5 AND rejection = '' AND model_version = max(model_version) OVER (
                       PARTITION BY rejection = '', date_trunc('month', created_at, 'UTC')
                   ) AS is_monthly
            FROM models WHERE course_key = $1 AND source_course_id IS NULL) ranked
      WHERE model_version <> $2 AND (used_at IS NULL OR used_at < now() - interval '1 day'))sql",
                               course.key, course.active_model_version, settings.kept_models,
                               settings.kept_models_with_snapshots, settings.keeps_monthly_models);
  const auto versions = [&](int column) {
    return due[0][column].is_null() ? std::vector<int64_t>() : ToVector<int64_t>(due[0][column]);
  };
  const std::vector<int64_t> deleted = versions(0);
  const std::vector<int64_t> without_snapshots = versions(1);
  const std::vector<int64_t> emptied = versions(2);
  if (deleted.empty() && without_snapshots.empty() && emptied.empty()) return absl::OkStatus();
  LockAlone(transaction, course.key, CourseLock::kSnapshots);
  std::vector<int64_t> both = deleted;
  both.insert(both.end(), without_snapshots.begin(), without_snapshots.end());
  DeleteSnapshotsOf(transaction, course.key, both);
  Run(transaction, R"sql(
      DELETE FROM carried_masteries
      WHERE course_key = $1 AND model_version = ANY ($2::bigint[] || $3))sql",
      course.key, deleted, emptied);
  Run(transaction, "DELETE FROM models WHERE course_key = $1 AND model_version = ANY ($2)",
      course.key, deleted);
  Run(transaction, "DELETE FROM live_accuracy WHERE course_key = $1 AND model_version = ANY ($2)",
      course.key, deleted);
  Run(transaction,
      "UPDATE models SET has_snapshots = false WHERE course_key = $1 AND model_version = ANY ($2)",
      course.key, without_snapshots);
  Run(transaction,
      "UPDATE models SET model_bytes = '' WHERE course_key = $1 AND model_version = ANY ($2)",
      course.key, emptied);
  ABSL_ASSIGN_OR_RETURN(const Course locked, LockCourse(transaction, course_id));
  if (locked.active_model_version == course.active_model_version) return absl::OkStatus();
  return absl::AbortedError("another model became active meanwhile");
}

absl::Status DeleteExpiredDigests(Database& database) {
  const std::string expired =
      " FROM erased_events WHERE erased_at < now() - interval '30 days' AND ";
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> keys,
                        SelectOfAllCourses(
                            database, +[](pqxx::row_ref row) { return row[0].as<int64_t>(); },
                            "SELECT DISTINCT course_key" + expired + "course_key {wanted}"));
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    for (const int64_t key : keys) Run(transaction, "DELETE" + expired + "course_key = $1", key);
    return absl::OkStatus();
  });
}

}  // namespace

absl::Status ApplyRetention(Database& database, std::string_view course_id) {
  return TransactWithRetries(
      database, [&](Transaction& transaction) { return DeleteUnkept(transaction, course_id); });
}

absl::Status DeleteExpired(Database& database) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> course_ids,
                        SelectOfAllCourses(
                            database, +[](pqxx::row_ref row) { return row[0].as<std::string>(); },
                            R"sql(
      SELECT course_id FROM courses WHERE course_key {wanted} AND (
          SELECT true FROM models
          WHERE course_key = courses.course_key AND course_key {wanted}
            AND model_version <> active_model_version
            AND (used_at IS NOT NULL OR has_erased_student AND octet_length(model_bytes) > 0)
          LIMIT 1))sql"));
  for (const std::string& id : course_ids) {
    absl::Status status = ApplyRetention(database, id);
    if (!status.ok() && !absl::IsNotFound(status)) return status;
  }
  ABSL_RETURN_IF_ERROR(DeleteExpiredDigests(database));
  ABSL_RETURN_IF_ERROR(DeleteExpiredEncodings(database));
  return DeleteExpiredEvents(database);
}

}  // namespace cogd::storage
