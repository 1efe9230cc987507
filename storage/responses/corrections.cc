#include "storage/responses/corrections.h"

#include <absl/strings/str_cat.h>

#include "storage/courses/course_row.h"
#include "storage/postgres/locks.h"
#include "storage/postgres/lookup.h"

namespace cogd::storage {

absl::StatusOr<Voiding> VoidResponses(Database& database, std::string_view course_id,
                                      const ResponseFilter& filter,
                                      const std::vector<std::string>& event_ids) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Voiding> {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
    LockAlone(transaction, course.key, CourseLock::kStoredRows);
    const int64_t stamp = NewStamp(transaction, course);
    // Its versions are voided too, or undoing a regrade would bring a score back.
    const auto void_by = [&](std::string_view id_column) {
      const std::string rows = event_ids.empty() ? "course_key = $1 AND $4::text[] = '{}'"
                                                 : RowsAmong("responses", id_column, "$4::text[]");
      const std::string sql =
          absl::StrCat(R"sql(
          WITH voided AS (
              UPDATE responses SET score = NULL, stamp = $5
              WHERE score IS NOT NULL AND ($2 = '' OR student_id = $2)
                AND ($3 = '' OR exercise_id = $3) AND )sql",
                       rows, R"sql(
              RETURNING arrival),
          versions AS (UPDATE response_versions SET score = NULL WHERE )sql",
                       RowsAmong("response_versions", "arrival", "ARRAY(TABLE voided)"),
                       ") SELECT count(*) FROM voided");
      return Run(transaction, sql, course.key, filter.student_id, filter.exercise_id, event_ids,
                 stamp)
          .one_field()
          .as<int64_t>();
    };
    int64_t count = void_by("event_id");
    if (!event_ids.empty()) count += void_by("alias_id");
    if (count == 0) return Voiding{0, course.watermark};
    return Voiding{count,
                   AdvanceWatermark(
                       transaction, course.key,
                       {.changed_responses = count, .to_response_count = -count, .stamp = stamp})};
  });
}

}  // namespace cogd::storage
