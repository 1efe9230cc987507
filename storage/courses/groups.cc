#include "storage/courses/groups.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/courses/course_row.h"
#include "storage/postgres/locks.h"
#include "storage/postgres/lookup.h"
#include "validation/checks.h"

namespace cogd::storage {
namespace {

constexpr std::string_view kGroupColumns = R"sql(
    group_id, display_name,
    (SELECT count(*) FROM group_members
     WHERE course_key = $1 AND group_id = student_groups.group_id) AS student_count)sql";

Group ToGroup(pqxx::row_ref row) {
  return {row["group_id"].as<std::string>(), row["display_name"].as<std::string>(),
          row["student_count"].as<int>()};
}

Roster ToRoster(pqxx::row_ref row) {
  return {ToGroup(row), ToVector<std::string>(row["student_ids"])};
}

absl::Status NoGroupError(std::string_view id) {
  return absl::NotFoundError(
      absl::StrCat("the course has no group \"", id, "\"; see `cogd groups list`"));
}

}  // namespace

absl::StatusOr<Group> UpdateGroup(Database& database, std::string_view course_id,
                                  std::string_view group_id, const GroupChange& change) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Group> {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
    // An erasure would miss a member whose row is being replaced.
    LockShared(transaction, course.key, CourseLock::kStoredRows);
    // This also locks the group, so that its changes take turns.
    Run(transaction, R"sql(
        INSERT INTO student_groups (course_key, group_id, display_name)
        VALUES ($1, $2, coalesce($3, ''))
        ON CONFLICT (course_key, group_id)
        DO UPDATE SET display_name = coalesce($3, student_groups.display_name))sql",
        course.key, group_id, change.name);
    const std::string members = "course_key = $1 AND group_id = $2";
    if (change.student_ids) {
      Run(transaction, "DELETE FROM group_members WHERE " + members, course.key, group_id);
    } else {
      Run(transaction,
          "DELETE FROM group_members WHERE " +
              RowsAmong("group_members", "student_id", "$3::text[]", members),
          course.key, group_id, change.removed_ids);
    }
    Run(transaction, R"sql(
        INSERT INTO group_members (course_key, group_id, student_id)
        SELECT $1, $2, id
        FROM (SELECT unnest($3::text[] || $4::text[]) EXCEPT SELECT unnest($5::text[])) AS ids (id)
        ON CONFLICT DO NOTHING)sql",
        course.key, group_id, change.student_ids, change.added_ids, change.removed_ids);
    const std::string sql = absl::StrCat(
        "SELECT", kGroupColumns, " FROM student_groups WHERE course_key = $1 AND group_id = $2");
    Group group = ToGroup(Run(transaction, sql, course.key, group_id).one_row_ref());
    ABSL_RETURN_IF_ERROR(CheckGroupSize(group_id, group.student_count));
    return group;
  });
}

absl::Status DeleteGroup(Database& database, int64_t course_key, std::string_view group_id) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    const pqxx::result deleted =
        Run(transaction, "DELETE FROM student_groups WHERE course_key = $1 AND group_id = $2",
            course_key, group_id);
    return deleted.affected_rows() == 0 ? NoGroupError(group_id) : absl::OkStatus();
  });
}

absl::StatusOr<Roster> ReadRoster(Database& database, int64_t course_key,
                                  std::string_view group_id) {
  const std::string sql = absl::StrCat("SELECT", kGroupColumns, R"sql(,
             ARRAY(SELECT student_id FROM group_members WHERE course_key = $1 AND group_id = $2
                   ORDER BY student_id) AS student_ids
      FROM student_groups WHERE course_key = $1 AND group_id = $2)sql");
  ABSL_ASSIGN_OR_RETURN(std::vector<Roster> found,
                        SelectAll(database, ToRoster, sql, course_key, group_id));
  if (found.empty()) return NoGroupError(group_id);
  return std::move(found.front());
}

absl::StatusOr<std::vector<std::string>> ReadMembers(Database& database, std::string_view course_id,
                                                     const std::vector<std::string>& group_ids) {
  const absl::StatusOr<int64_t> key = LearnKey(database, course_id);
  if (absl::IsNotFound(key.status())) return std::vector<std::string>();
  ABSL_RETURN_IF_ERROR(key.status());
  return SelectAll(
      database, +[](pqxx::row_ref row) { return row[0].as<std::string>(); }, R"sql(
      SELECT DISTINCT student_id FROM unnest($2::text[]) AS id, LATERAL (
          SELECT student_id FROM group_members WHERE course_key = $1 AND group_id = id OFFSET 0) AS members
      ORDER BY student_id)sql",
      *key, group_ids);
}

absl::StatusOr<std::vector<Group>> ListGroups(
    Database& database, int64_t course_key, std::string_view student_id, std::string_view after_id,
    int limit, const std::optional<std::vector<std::string>>& group_ids) {
  // The order keeps the search for a student's groups on the index by student.
  const std::string of_student = RowsAmong("student_groups", "group_id", R"sql(ARRAY(
      SELECT group_id FROM group_members
      WHERE course_key = $1 AND student_id BETWEEN $2 AND $2 AND group_id > $3
      ORDER BY student_id))sql");
  const std::string sql = absl::StrCat(
      "SELECT", kGroupColumns, " FROM student_groups WHERE ",
      student_id.empty() ? "course_key = $1 AND $2 = '' AND group_id > $3" : of_student,
      " AND ($5::text[] IS NULL OR group_id = ANY ($5)) ORDER BY group_id LIMIT $4");
  return SelectAll(database, ToGroup, sql, course_key, student_id, after_id, limit, group_ids);
}

}  // namespace cogd::storage
