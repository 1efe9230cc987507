#include "storage/deletion.h"

#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>

#include "storage/course_row.h"
#include "storage/locks.h"

namespace cogd::storage {
namespace {

// Returns how many of the responses were not voided.
int64_t DeleteStudent(Transaction& transaction, int64_t course_key, std::string_view student_id,
                      int64_t stamp, Erasure& erasure) {
  const auto [all, scored] =
      DeleteResponses(transaction, course_key, "student_id", student_id, stamp);
  erasure.response_count += all;
  erasure.snapshot_count += Run(transaction, R"sql(
      DELETE FROM snapshots
      WHERE course_key = $1 AND student_id = $2
        AND model_version = ANY (ARRAY(SELECT model_version FROM models WHERE course_key = $1)))sql",
                                course_key, student_id)
                                .affected_rows();
  return scored;
}

absl::Status DeleteUnkept(Transaction& transaction, std::string_view course_id) {
  ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
  const auto past = [&](int kept, bool only_with_snapshots) {
    return ToVector<int64_t>(Run(transaction, R"sql(
        SELECT array_remove(ARRAY(
            SELECT model_version FROM (
                SELECT model_version,
                       rank() OVER (PARTITION BY rejection = '' ORDER BY model_version DESC)
                FROM models WHERE course_key = $1 AND (has_snapshots OR NOT $3)) AS ranked
            WHERE $2 > 0 AND rank > $2), $4))sql",
                                 course.key, kept, only_with_snapshots, course.active_model_version)
                                 .one_field_ref());
  };
  const std::vector<int64_t> deleted = past(course.settings.kept_models, false);
  const std::vector<int64_t> stripped = past(course.settings.kept_models_with_snapshots, true);
  if (deleted.empty() && stripped.empty()) return absl::OkStatus();
  LockAlone(transaction, course.key, CourseLock::kSnapshots);
  Run(transaction,
      "DELETE FROM snapshots WHERE course_key = $1 AND model_version = ANY ($2::bigint[] || $3)",
      course.key, deleted, stripped);
  Run(transaction, "DELETE FROM models WHERE course_key = $1 AND model_version = ANY ($2)",
      course.key, deleted);
  Run(transaction,
      "UPDATE models SET has_snapshots = false WHERE course_key = $1 AND model_version = ANY ($2)",
      course.key, stripped);
  ABSL_ASSIGN_OR_RETURN(const Course locked, LockCourse(transaction, course_id));
  if (locked.active_model_version == course.active_model_version) return absl::OkStatus();
  return absl::AbortedError("another model became active meanwhile");
}

absl::Status CancelJobs(Database& database, std::string_view course_id) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    Run(transaction, R"sql(
        UPDATE jobs SET state = 'cancelled', stage = '', ended_at = now() FROM courses
        WHERE course_id = $1 AND jobs.course_key = courses.course_key AND ended_at IS NULL)sql",
        course_id);
    return absl::OkStatus();
  });
}

// Deleting the course's row locks its jobs' rows, and workers lock those two in the other order.
// This therefore returns ABORTED if any job has not ended.
absl::Status DeleteIdleCourse(Transaction& transaction, std::string_view course_id) {
  // This waits for every transaction that holds the course, so the next statements see their rows.
  Run(transaction, "SELECT pg_advisory_xact_lock(course_lock($1))", course_id);
  ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
  if (!Run(transaction, "SELECT FROM jobs WHERE course_key = $1 AND ended_at IS NULL", course.key)
           .empty()) {
    return absl::AbortedError("a job was queued meanwhile");
  }
  for (const char* table :
       {"courses", "responses", "snapshots", "response_writes", "erased_responses"}) {
    Run(transaction, absl::StrCat("DELETE FROM ", table, " WHERE course_key = $1"), course.key);
  }
  return absl::OkStatus();
}

absl::Status RepeatWhileAborted(absl::FunctionRef<absl::Status()> attempt) {
  absl::Status status = attempt();
  while (absl::IsAborted(status)) status = attempt();
  return status;
}

}  // namespace

void StartErasing(Transaction& transaction, int64_t course_key) {
  LockShared(transaction, course_key, CourseLock::kSnapshots);
  LockAlone(transaction, course_key, CourseLock::kStoredRows);
}

DeletedResponses DeleteResponses(Transaction& transaction, int64_t course_key,
                                 std::string_view column, std::string_view value, int64_t stamp) {
  const std::string sql = absl::StrCat(
      "WITH deleted AS (DELETE FROM responses WHERE course_key = $1 AND ", column, R"sql( = $2
                        RETURNING score, arrival),
      noted AS (
          INSERT INTO erased_responses (course_key, stamp, arrival)
          SELECT $1, $3, arrival FROM deleted)
      SELECT count(*), count(score) FROM deleted)sql");
  const auto [all, scored] =
      Run(transaction, sql, course_key, value, stamp).one_row().as<int64_t, int64_t>();
  return {all, scored};
}

absl::StatusOr<Erasure> EraseStudent(Database& database, std::string_view course_id,
                                     std::string_view student_id) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Erasure> {
    ABSL_ASSIGN_OR_RETURN(Course course, HoldCourse(transaction, course_id));
    StartErasing(transaction, course.key);
    Run(transaction, "DELETE FROM group_members WHERE course_key = $1 AND student_id = $2",
        course.key, student_id);
    const int64_t stamp = NewStamp(transaction);
    Erasure erasure;
    // Writers wait only for the second pass, which deletes what they committed during the first.
    // No other transaction can have locked those rows, since StartErasing keeps it out.
    int64_t scored = DeleteStudent(transaction, course.key, student_id, stamp, erasure);
    ABSL_ASSIGN_OR_RETURN(course, LockCourse(transaction, course_id));
    scored += DeleteStudent(transaction, course.key, student_id, stamp, erasure);
    erasure.watermark = course.watermark;
    if (erasure.response_count + erasure.snapshot_count > 0) {
      erasure.watermark = AdvanceWatermark(transaction, course.key,
                                           {.changed_responses = scored,
                                            .to_response_count = -scored,
                                            .is_erasure = true,
                                            .stamp = stamp});
    }
    return erasure;
  });
}

absl::StatusOr<int64_t> CatchUpWithErasures(Transaction& transaction, const TrainingData& read,
                                            int64_t model_version) {
  LockAlone(transaction, read.course.key, CourseLock::kSnapshots);
  ABSL_ASSIGN_OR_RETURN(const Course course, FindCourse(transaction, read.course.id));
  if (course.erasure_count == read.course.erasure_count) return course.erasure_count;
  // No list of erased ids is kept, and an erased student may have answered again since. LIMIT keeps
  // this an index lookup for each student.
  Run(transaction, R"sql(
      DELETE FROM snapshots
      WHERE course_key = $1 AND model_version = $2 AND student_id = ANY (ARRAY(
          SELECT id FROM unnest($3::text[], $4::bigint[]) AS students (id, first_arrival)
          WHERE (SELECT true FROM responses
                 WHERE course_key = $1 AND student_id = id AND arrival = first_arrival
                 LIMIT 1) IS NULL)))sql",
      read.course.key, model_version, read.data.students.ids(), read.first_arrivals);
  return course.erasure_count;
}

absl::Status DeleteCourse(Database& database, std::string_view course_id) {
  return RepeatWhileAborted([&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(CancelJobs(database, course_id));
    return Transact<Writing>(database, [&](Transaction& transaction) {
      return DeleteIdleCourse(transaction, course_id);
    });
  });
}

absl::Status ApplyRetention(Database& database, std::string_view course_id) {
  return RepeatWhileAborted([&] {
    return Transact<Writing>(
        database, [&](Transaction& transaction) { return DeleteUnkept(transaction, course_id); });
  });
}

}  // namespace cogd::storage
