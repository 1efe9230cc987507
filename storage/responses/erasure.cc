#include "storage/responses/erasure.h"

#include <absl/strings/str_cat.h>

#include "storage/courses/course_row.h"
#include "storage/feed/following.h"
#include "storage/imports/imports.h"
#include "storage/postgres/locks.h"
#include "storage/postgres/lookup.h"
#include "storage/training/retention.h"
#include "storage/training/snapshots.h"

namespace cogd::storage {
namespace {

// A model without snapshots cannot have the student taken out of its norms, so it loses them.
void MarkModelsOf(Transaction& transaction, int64_t course_key, std::string_view student_id) {
  Run(transaction, R"sql(
      UPDATE models SET has_erased_student = true,
                        norm_counts = CASE WHEN has_snapshots THEN norm_counts ELSE '{}' END,
                        norm_means = CASE WHEN has_snapshots THEN norm_means ELSE '{}' END,
                        norm_squares = CASE WHEN has_snapshots THEN norm_squares ELSE '{}' END
      WHERE course_key = $1 AND (has_undone_responses OR last_arrival >= (
          SELECT min(arrival) FROM responses WHERE course_key = $1 AND student_id = $2)))sql",
      course_key, student_id);
}

// The imports of the student's responses that may have added nobody else's.
std::vector<int> FindImportsOf(Transaction& transaction, int64_t course_key,
                               std::string_view student_id) {
  return ToVector<int>(Run(transaction, R"sql(
      SELECT ARRAY(
          SELECT import_id FROM responses WHERE course_key = $1 AND student_id = $2
          GROUP BY import_id
          HAVING count(*) >= (SELECT accepted_count FROM imports
                              WHERE course_key = $1 AND import_id = responses.import_id)))sql",
                           course_key, student_id)
                           .one_field_ref());
}

// Returns how many of the responses were not voided.
int64_t DeleteStudent(Transaction& transaction, int64_t course_key, std::string_view student_id,
                      int64_t stamp, Erasure& erasure) {
  const DeletedResponses deleted = DeleteResponses(transaction, course_key, "student_id = $2",
                                                   student_id, stamp, Resending::kBarred);
  erasure.response_count += deleted.all;
  return deleted.scored;
}

absl::StatusOr<Erasure> Erase(Transaction& transaction, std::string_view course_id,
                              std::string_view student_id) {
  ABSL_ASSIGN_OR_RETURN(Course course, HoldCourse(transaction, course_id));
  StartErasing(transaction, course.key);
  Run(transaction, "DELETE FROM group_members WHERE course_key = $1 AND student_id = $2",
      course.key, student_id);
  Run(transaction, "DELETE FROM tokens WHERE course_ids = ARRAY[$1] AND student_id = $2", course_id,
      student_id);
  MarkModelsOf(transaction, course.key, student_id);
  const std::vector<int> imports = FindImportsOf(transaction, course.key, student_id);
  const int64_t stamp = NewStamp(transaction, course);
  Erasure erasure;
  // Writers wait only for the second pass, which deletes what they committed during the first.
  // No other transaction can have locked those rows, since StartErasing keeps it out.
  int64_t scored = DeleteStudent(transaction, course.key, student_id, stamp, erasure);
  erasure.snapshot_count = DeleteSnapshots(transaction, course.key, {std::string(student_id)});
  EraseFromFeed(transaction, course.key, std::string(student_id));
  ABSL_ASSIGN_OR_RETURN(course, LockCourse(transaction, course_id));
  scored += DeleteStudent(transaction, course.key, student_id, stamp, erasure);
  ClearSources(transaction, course.key, student_id, imports);
  erasure.watermark = course.watermark;
  if (erasure.response_count + erasure.snapshot_count == 0) return erasure;
  if (course.response_count == scored && !course.is_model_pinned) {
    // No training could replace the model, which rests on nobody else.
    Run(transaction, R"sql(
        UPDATE courses SET active_model_version = (
            SELECT coalesce(max(model_version), 0) FROM models
            WHERE course_key = $1 AND source_course_id IS NOT NULL)
        WHERE course_key = $1)sql",
        course.key);
  }
  erasure.watermark = AdvanceWatermark(transaction, course,
                                       {.changed_responses = scored,
                                        .to_response_count = -scored,
                                        .is_erasure = true,
                                        .stamp = stamp});
  return erasure;
}

}  // namespace

void StartErasing(Transaction& transaction, int64_t course_key) {
  LockShared(transaction, course_key, CourseLock::kSnapshots);
  LockAlone(transaction, course_key, CourseLock::kStoredRows);
}

DeletedResponses DeleteResponses(Transaction& transaction, int64_t course_key,
                                 std::string_view condition, std::string_view value, int64_t stamp,
                                 Resending resending) {
  // As one statement, Citus would send the rows to every node.
  const std::string chosen = absl::StrCat(" FROM responses WHERE course_key = $1 AND ", condition);
  Run(transaction, "INSERT INTO erased_responses SELECT $1, $3, arrival" + chosen, course_key,
      value, stamp);
  if (resending == Resending::kBarred) {
    Run(transaction,
        absl::StrCat(R"sql(
        INSERT INTO erased_events (course_key, digest)
        SELECT $1, digest
        FROM (SELECT *)sql",
                     chosen, R"sql() erased,
             (SELECT response_id_key FROM courses WHERE course_key = $1) course,
             unnest(erasure_digests(response_id_key, event_id, student_id, exercise_id,
                                    CASE WHEN is_time_given THEN answered_at END)
                    || erasure_digests(response_id_key, alias_id, NULL, NULL, NULL)) AS digest
        WHERE digest IS NOT NULL
        ON CONFLICT DO NOTHING)sql"),
        course_key, value);
  }
  // A response that has come since the first statement stays.
  const pqxx::result rows = Run(transaction, absl::StrCat("WITH deleted AS (DELETE", chosen, R"sql(
          AND (SELECT true FROM erased_responses
               WHERE course_key = $1 AND stamp = $3 AND arrival = responses.arrival)
          RETURNING arrival, score, student_id)
      SELECT count(*), count(score), ARRAY(SELECT DISTINCT student_id FROM deleted), min(arrival)
      FROM deleted)sql"),
                                course_key, value, stamp);
  Run(transaction,
      "DELETE FROM response_versions WHERE " +
          RowsAmong(
              "response_versions", "arrival",
              "ARRAY(SELECT arrival FROM erased_responses WHERE course_key = $1 AND stamp = $2)"),
      course_key, stamp);
  return {rows[0][0].as<int64_t>(), rows[0][1].as<int64_t>(), ToVector<std::string>(rows[0][2]),
          rows[0][3].as<std::optional<int64_t>>()};
}

absl::StatusOr<Erasure> EraseStudent(Database& database, std::string_view course_id,
                                     std::string_view student_id) {
  ABSL_ASSIGN_OR_RETURN(const Erasure erasure,
                        Transact<Writing>(database, [&](Transaction& transaction) {
                          return Erase(transaction, course_id, student_id);
                        }));
  ABSL_RETURN_IF_ERROR(ApplyRetention(database, course_id));
  return erasure;
}

absl::Status CatchUpWithErasures(Transaction& transaction, const TrainingData& read,
                                 int64_t model_version) {
  LockAlone(transaction, read.course.key, CourseLock::kSnapshots);
  ABSL_ASSIGN_OR_RETURN(const Course course,
                        FindCourse(transaction, read.course.key, read.course.id));
  if (course.erasure_count == read.course.erasure_count) return absl::OkStatus();
  // No list of erased ids is kept, and an erased student may have answered again since.
  const std::vector<std::string> erased =
      ToVector<std::string>(Run(transaction, R"sql(
      SELECT ARRAY(
          SELECT id FROM unnest($2::text[], $3::bigint[]) AS students (id, first_arrival)
          WHERE (SELECT true FROM responses
                 WHERE course_key = $1 AND student_id = id AND arrival = first_arrival
                 ORDER BY answered_at LIMIT 1) IS NULL))sql",
                                course.key, read.data.students.ids(), read.first_arrivals)
                                .one_field_ref());
  if (erased.empty()) return absl::OkStatus();
  DeleteSnapshots(transaction, course.key, erased, model_version);
  Run(transaction,
      "UPDATE models SET has_erased_student = true WHERE course_key = $1 AND model_version = $2",
      course.key, model_version);
  return absl::OkStatus();
}

}  // namespace cogd::storage
