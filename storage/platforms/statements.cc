#include "storage/platforms/statements.h"

#include <algorithm>

#include "storage/courses/course_row.h"

namespace cogd::storage {
namespace {

SkipTally ToSkipTally(pqxx::row_ref row) {
  return {row["cause"].as<int>(), row["statement_count"].as<int64_t>(),
          ToVector<std::string>(row["examples"]), ToTime(row["last_at"])};
}

}  // namespace

absl::Status NoteStatements(Database& database, std::string_view course_id,
                            const std::vector<std::string>& voided_ids,
                            const std::vector<SkipTally>& skipped) {
  if (voided_ids.empty() && skipped.empty()) return absl::OkStatus();
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
    if (!voided_ids.empty()) {
      Run(transaction, R"sql(
          INSERT INTO voided_statements SELECT $1, id FROM unnest($2::text[]) AS id ORDER BY id
          ON CONFLICT DO NOTHING)sql",
          course.key, voided_ids);
    }
    for (const SkipTally& each : skipped) {
      // Citus takes no subquery in an insertion's last clause.
      const pqxx::result stored = Run(transaction, R"sql(
          INSERT INTO skipped_statements AS stored VALUES ($1, $2, $3, '{}')
          ON CONFLICT (course_key, cause) DO UPDATE
          SET statement_count = stored.statement_count + $3, last_at = excluded.last_at
          RETURNING examples)sql",
                                      course.key, each.cause, each.count);
      std::vector<std::string> examples = each.examples;
      for (std::string& earlier : ToVector<std::string>(stored[0][0])) {
        if (std::ranges::count(each.examples, earlier) == 0) examples.push_back(std::move(earlier));
      }
      examples.resize(std::min(examples.size(), kMaxSkipExamples));
      Run(transaction,
          "UPDATE skipped_statements SET examples = $3 WHERE course_key = $1 AND cause = $2",
          course.key, each.cause, examples);
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<SkipTally>> ReadSkipped(Database& database, int64_t course_key) {
  return SelectAll(database, ToSkipTally, R"sql(
      SELECT cause, statement_count, examples, unix_micros(last_at) AS last_at
      FROM skipped_statements WHERE course_key = $1 ORDER BY cause)sql",
                   course_key);
}

absl::StatusOr<FollowUp> FindFollowUp(Database& database, std::string_view course_id,
                                      const std::vector<std::string_view>& statement_ids,
                                      const std::vector<std::string_view>& exercise_ids) {
  const auto convert = [&](const pqxx::result& rows) -> absl::StatusOr<FollowUp> {
    if (rows.empty()) return NoCourseError(course_id);
    return FollowUp{ToVector<std::string>(rows[0][0]), ToVector<std::string>(rows[0][1])};
  };
  return WithKey(database, course_id, [&](int64_t key) {
    return RunPrepared<FollowUp>(database, "follow_up", R"sql(
        SELECT ARRAY(SELECT id FROM unnest((SELECT $3::text[])) AS id
                     WHERE (SELECT true FROM voided_statements
                            WHERE course_key = $1 AND statement_id = id)),
               ARRAY(SELECT id FROM unnest((SELECT $4::text[])) AS id
                     WHERE (SELECT exercise_text <> '' FROM exercises
                            WHERE course_key = $1 AND exercise_id = id) IS NOT TRUE)
        FROM courses WHERE course_key = $1 AND course_id = $2)sql",
                                 convert, key, course_id, statement_ids, exercise_ids);
  });
}

}  // namespace cogd::storage
