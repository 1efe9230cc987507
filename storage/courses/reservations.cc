#include "storage/courses/reservations.h"

#include "storage/courses/course_row.h"

namespace cogd::storage {

absl::StatusOr<bool> ReserveExercise(Database& database, std::string_view course_id,
                                     std::string_view editor_id, std::string_view exercise_id) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<bool> {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
    const bool is_taken = !exercise_id.empty() &&
                          Run(transaction, R"sql(
        INSERT INTO reserved_exercises AS own VALUES ($1, $3, $2, now() + interval '1 minute')
        ON CONFLICT (course_key, exercise_id) DO UPDATE
        SET editor_id = excluded.editor_id, expires_at = excluded.expires_at
        WHERE own.editor_id = excluded.editor_id OR own.expires_at <= $4)sql",
                              course.key, editor_id, exercise_id, ToSqlTime(ReadClock(transaction)))
                                  .affected_rows() > 0;
    // This waits for no row, since two editors may each want the one that the other gives up.
    Run(transaction, R"sql(
        DELETE FROM reserved_exercises WHERE course_key = $1 AND exercise_id IN (
            SELECT exercise_id FROM reserved_exercises
            WHERE course_key = $1 AND exercise_id <> $3 AND (editor_id = $2 OR expires_at <= now())
            FOR UPDATE SKIP LOCKED))sql",
        course.key, editor_id, exercise_id);
    return is_taken;
  });
}

}  // namespace cogd::storage
