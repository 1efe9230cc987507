#include "storage/responses/corrections.h"

#include <algorithm>
#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "model/course/data_set.h"
#include "storage/courses/course_row.h"
#include "storage/postgres/locks.h"
#include "storage/postgres/lookup.h"
#include "storage/responses/response_versions.h"

namespace cogd::storage {
namespace {

absl::Status CheckChosen(const std::vector<ResponseRow>& rows, std::string_view exercise_id,
                         const std::set<std::string>& right) {
  constexpr size_t kMaxShown = 10;
  std::set<std::string> chosen;
  for (const ResponseRow& row : rows) chosen.insert(OptionKey(row.event().choice));
  if (chosen.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("no response to exercise \"", exercise_id, "\" has a choice"));
  }
  for (const std::string& choice : right) {
    if (chosen.contains(choice)) continue;
    const auto end = std::ranges::next(chosen.begin(), kMaxShown, chosen.end());
    return absl::FailedPreconditionError(absl::StrCat(
        "nobody has chosen \"", choice, "\" in exercise \"", exercise_id,
        "\", so nothing was regraded; its choices are ", absl::StrJoin(chosen.begin(), end, ", "),
        end == chosen.end() ? "" : " and more"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Correction> VoidResponses(Database& database, std::string_view course_id,
                                         const ResponseFilter& filter,
                                         const std::vector<std::string>& event_ids) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Correction> {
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
    if (count == 0) return Correction{0, course.watermark};
    return Correction{
        count, AdvanceWatermark(
                   transaction, course,
                   {.changed_responses = count, .to_response_count = -count, .stamp = stamp})};
  });
}

absl::StatusOr<Correction> RegradeByChoice(Database& database, std::string_view course_id,
                                           std::string_view exercise_id,
                                           const std::vector<std::string>& right_choices) {
  std::set<std::string> right;
  for (const std::string& choice : right_choices) right.insert(OptionKey(choice));
  const std::string sql = absl::StrCat("SELECT", kResponseColumns, kWriteColumns, R"sql(
      FROM responses
      WHERE course_key = $1 AND exercise_id = $2 AND choice IS NOT NULL AND score IS NOT NULL)sql");
  return TransactWithRetries(database, [&](Transaction& transaction) -> absl::StatusOr<Correction> {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
    LockAlone(transaction, course.key, CourseLock::kStoredRows);
    const std::vector<ResponseRow> rows =
        ColumnOf(Run(transaction, sql, course.key, exercise_id), ToResponseRow);
    ABSL_RETURN_IF_ERROR(CheckChosen(rows, exercise_id, right));
    std::vector<RowChange> changes;
    std::vector<Sending> sendings;
    for (const ResponseRow& row : rows) {
      const Response& stored = row.event().response;
      const double score = right.contains(OptionKey(row.event().choice)) ? stored.max_score : 0;
      if (score == stored.score) continue;
      ResponseEvent& regraded = changes.emplace_back(row, row).after.stored.event;
      regraded.response.score = score;
      regraded.revision += regraded.revision < INT64_MAX ? 1 : 0;
      // No import stands behind it, and it says nothing of the time.
      sendings.push_back({&row,
                          {{.response = {.score = score, .max_score = stored.max_score},
                            .revision = regraded.revision}}});
    }
    if (changes.empty()) return Correction{0, course.watermark};
    const int64_t stamp = NewStamp(transaction, course);
    // The exercise's parameters are out of date, however few of the course's responses change.
    Change change{.to_catalog = course.catalog_revision > 0, .stamp = stamp};
    ABSL_RETURN_IF_ERROR(WriteRows(transaction, course.key, stamp, std::move(changes), change));
    WriteVersions(transaction, course.key, stamp, sendings);
    return Correction{change.changed_responses, AdvanceWatermark(transaction, course, change)};
  });
}

}  // namespace cogd::storage
