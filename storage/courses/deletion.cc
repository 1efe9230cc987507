#include "storage/courses/deletion.h"

#include <absl/strings/str_cat.h>

#include "storage/courses/course_row.h"
#include "storage/postgres/locks.h"

namespace cogd::storage {
namespace {

absl::Status CancelJobs(Database& database, std::string_view course_id) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const int64_t key, LookUpKey(transaction, course_id));
    Run(transaction, R"sql(
        UPDATE jobs SET state = 'cancelled', stage = '', ended_at = now()
        WHERE course_key = $1 AND ended_at IS NULL)sql",
        key);
    return absl::OkStatus();
  });
}

void DeleteRowsOf(Transaction& transaction, int64_t course_key) {
  for (const char* table :
       {"course_keys", "platforms", "courses", "responses", "snapshots", "response_writes",
        "erased_responses", "erased_events", "response_versions", "import_repeats",
        "stale_students", "masteries", "events", "carried_masteries", "students"}) {
    Run(transaction, absl::StrCat("DELETE FROM ", table, " WHERE course_key = $1"), course_key);
  }
}

// Deleting the course's row locks its jobs' rows, and workers lock those two in the other order.
// This therefore returns ABORTED if any job has not ended.
absl::Status DeleteIdleCourse(Transaction& transaction, std::string_view course_id) {
  ABSL_ASSIGN_OR_RETURN(const int64_t key, LookUpKey(transaction, course_id));
  PinCourse(transaction, key);
  // This waits for every transaction that holds the course, so the next statements see their rows.
  Run(transaction,
      "SELECT pg_advisory_xact_lock(course_lock(course_id)) FROM courses WHERE course_key = $1",
      key);
  ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
  if (course.key != key) return absl::AbortedError("the course was created anew meanwhile");
  if (!Run(transaction, "SELECT FROM jobs WHERE course_key = $1 AND ended_at IS NULL", course.key)
           .empty()) {
    return absl::AbortedError("a job was queued meanwhile");
  }
  DeleteRowsOf(transaction, key);
  Run(transaction, R"sql(
      INSERT INTO deleted_courses VALUES (course_lock($1), $2) ON CONFLICT (id_hash)
      DO UPDATE SET watermark = greatest(excluded.watermark, deleted_courses.watermark))sql",
      course_id, course.watermark);
  Run(transaction, "DELETE FROM tokens WHERE course_ids = ARRAY[$1] AND student_id <> ''",
      course_id);
  Run(transaction, R"sql(
      UPDATE tokens
      SET course_ids = array_remove(course_ids, $1),
          revoked_at = coalesce(revoked_at, CASE WHEN $1 = ALL (course_ids) THEN now() END)
      WHERE $1 = ANY (course_ids))sql",
      course_id);
  return absl::OkStatus();
}

}  // namespace

absl::Status DeleteCourse(Database& database, std::string_view course_id) {
  while (true) {
    ABSL_RETURN_IF_ERROR(CancelJobs(database, course_id));
    absl::Status status = Transact<Writing>(database, [&](Transaction& transaction) {
      return DeleteIdleCourse(transaction, course_id);
    });
    if (!absl::IsAborted(status)) return status;
  }
}

absl::Status DeletePartialCourses(Database& database) {
  return Transact<Writing>(database, [](Transaction& transaction) {
    if (transaction.query_value<bool>("SELECT to_regclass('course_keys') IS NULL")) {
      return absl::OkStatus();
    }
    for (const auto& [key] : transaction.query<int64_t>(R"sql(
             SELECT course_key FROM course_keys FULL JOIN courses USING (course_key)
             WHERE course_keys.course_id IS NULL OR courses.course_id IS NULL)sql")) {
      DeleteRowsOf(transaction, key);
    }
    return absl::OkStatus();
  });
}

}  // namespace cogd::storage
