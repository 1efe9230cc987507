#include "storage/feed/following.h"

#include <map>

#include <absl/strings/str_cat.h>

#include "storage/cluster/all_courses.h"
#include "storage/courses/course_row.h"
#include "storage/feed/carried_rows.h"
#include "storage/postgres/locks.h"
#include "storage/postgres/lookup.h"
#include "storage/responses/changed_students.h"

namespace cogd::storage {
namespace {

// After more changes of responses than this, it is quicker to list all students.
constexpr int64_t kMaxFollowedChanges = 200'000;

constexpr std::string_view kHasFollowedCourse = R"sql(
    (feeds.model_version, feeds.catalog_revision, feeds.mastery_threshold)
    = (courses.active_model_version, courses.catalog_revision, courses.mastery_threshold))sql";

// `students` is a query for distinct ids. It takes the course's key as $1, and `values` from $4.
template <typename... Values>
void AddStale(Transaction& transaction, int64_t course_key, Staleness cause, int64_t watermark,
              std::string_view students, const Values&... values) {
  Run(transaction,
      absl::StrCat("INSERT INTO stale_students SELECT $1, id, $2, $3 FROM (", students, R"sql()
          AS students (id) ORDER BY id
          ON CONFLICT (course_key, student_id) DO UPDATE
          SET cause = excluded.cause, watermark = excluded.watermark
          WHERE excluded.cause < stale_students.cause)sql"),
      course_key, static_cast<int>(cause), watermark, values...);
}

// Adds the students whose responses have changed since the course had these two values.
void AddChanged(Transaction& transaction, const Course& course, Staleness cause, int64_t watermark,
                int64_t response_changes) {
  if (course.response_changes - response_changes > kMaxFollowedChanges) {
    AddStale(transaction, course.key, cause, watermark, kEveryStudentSql);
  } else if (watermark < course.watermark) {
    AddStale(transaction, course.key, cause, watermark, ChangedStudentsSql("$3", "$4"),
             course.watermark);
  }
}

// `feed` is the course's row in `feeds`. Returns whether the flags may have changed.
bool NoteChanges(Transaction& transaction, const Course& course, pqxx::row_ref feed) {
  using enum Staleness;
  const auto watermark = feed["watermark"].as<int64_t>();
  AddChanged(transaction, course, kResponses, watermark, feed["response_changes"].as<int64_t>());
  AddStale(transaction, course.key, kTime, watermark, R"sql(
      SELECT DISTINCT student_id FROM (
          SELECT student_id FROM masteries
          WHERE course_key = $1 AND is_held AND due_at <= now() ORDER BY due_at) due)sql");
  const bool has_course_changed =
      feed["model_version"].as<int64_t>() != course.active_model_version ||
      feed["catalog_revision"].as<int64_t>() != course.catalog_revision ||
      feed["mastery_threshold"].as<double>() != course.settings.mastery_threshold;
  if (has_course_changed) AddStale(transaction, course.key, kCourse, watermark, kEveryStudentSql);
  const bool has_stale_flags = has_course_changed || feed["has_stale_flags"].as<bool>();
  Run(transaction, R"sql(
      UPDATE feeds
      SET watermark = $2, response_changes = $3, model_version = $4, catalog_revision = $5,
          mastery_threshold = $6, has_stale_flags = $7, work_at = now()
      WHERE course_key = $1)sql",
      course.key, course.watermark, course.response_changes, course.active_model_version,
      course.catalog_revision, course.settings.mastery_threshold, has_stale_flags);
  return has_stale_flags;
}

std::vector<StaleStudent> ReadMostUrgent(Transaction& transaction, int64_t course_key, int limit) {
  std::vector<StaleStudent> students;
  std::map<std::string, size_t> places;
  for (const pqxx::row_ref row : Run(transaction, R"sql(
           SELECT student_id, cause FROM stale_students WHERE course_key = $1 AND cause > 0
           ORDER BY cause, watermark LIMIT $2)sql",
                                     course_key, limit)) {
    places[row[0].as<std::string>()] = students.size();
    students.push_back({row[0].as<std::string>(), static_cast<Staleness>(row[1].as<int>())});
  }
  for (RecordedMastery& each :
       ReadMasteries(transaction, course_key, ColumnOf(students, &StaleStudent::id))) {
    students[places.at(each.student_id)].masteries.push_back(std::move(each));
  }
  return students;
}

ExerciseFlags ReadFlags(Transaction& transaction, int64_t course_key) {
  ExerciseFlags flags;
  for (const pqxx::row_ref row :
       Run(transaction, "SELECT exercise_id, flag FROM flagged_exercises WHERE course_key = $1",
           course_key)) {
    flags.emplace(row[0].as<std::string>(), row[1].as<int>());
  }
  return flags;
}

void WriteFlags(Transaction& transaction, int64_t course_key, const ExerciseFlags& flags) {
  Run(transaction, "DELETE FROM flagged_exercises WHERE course_key = $1", course_key);
  Run(transaction,
      "INSERT INTO flagged_exercises SELECT $1, * FROM unnest($2::text[], $3::integer[])",
      course_key, ColumnOf(flags, &ExerciseFlags::value_type::first),
      ColumnOf(flags, &ExerciseFlags::value_type::second));
}

void RecordFindings(Transaction& transaction, const Turn& turn, const Findings& findings) {
  const int64_t key = turn.course.key;
  Run(transaction,
      absl::StrCat("DELETE FROM stale_students WHERE ",
                   RowsAmong("stale_students", "student_id", "$2::text[]")),
      key, findings.student_ids);
  WriteMasteries(transaction, key, findings.changed);
  DeleteMasteries(transaction, key, findings.gone);
  WriteStandings(transaction, key, findings.standings);
  AppendEvents(transaction, key, findings.model_version, findings.events);
  if (findings.moves_others) {
    Run(transaction, "UPDATE feeds SET rewrites = -1 WHERE course_key = $1", key);
  }
  if (!findings.flags) return;
  if (findings.flags != turn.flags) WriteFlags(transaction, key, *findings.flags);
  Run(transaction, "UPDATE feeds SET has_stale_flags = false WHERE course_key = $1", key);
}

// One such round is finished before the next starts, so a stream of regrades adds no more work.
// Returns whether one has started.
bool NoteRewrites(Transaction& transaction, const Course& course) {
  const pqxx::result training =
      Run(transaction, R"sql(
      WITH noted AS (
          UPDATE feeds SET rewrites = $2
          WHERE course_key = $1 AND rewrites <> $2
            AND (SELECT true FROM stale_students WHERE course_key = $1 AND cause > 0 AND cause = $3
                 ORDER BY watermark LIMIT 1) IS NULL
          RETURNING true)
      SELECT coalesce(watermark, 0), coalesce(response_changes, 0)
      FROM noted LEFT JOIN models ON course_key = $1 AND model_version = $4)sql",
          course.key, course.response_changes - course.response_count + course.erasure_count,
          static_cast<int>(Staleness::kOthers), course.active_model_version);
  if (training.empty()) return false;
  const auto [watermark, response_changes] = training[0].as<int64_t, int64_t>();
  AddChanged(transaction, course, Staleness::kOthers, watermark, response_changes);
  return true;
}

// What it has read may have been deleted. Returns the watermark up to which writes have been noted.
int64_t AbandonTurn(Transaction& transaction, int64_t course_key) {
  const pqxx::result feed = Run(transaction, R"sql(
      UPDATE feeds SET turn = turn + 1, leased_until = '-infinity' WHERE course_key = $1
      RETURNING watermark)sql",
                                course_key);
  return feed.empty() ? 0 : feed.one_field().as<int64_t>();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ListCoursesToFollow(Database& database) {
  return SelectOfAllCourses(
      database, +[](pqxx::row_ref row) { return row[0].as<std::string>(); },
      absl::StrCat(R"sql(
          SELECT course_id FROM courses LEFT JOIN feeds USING (course_key)
          WHERE course_key {wanted} AND (feeds.turn IS NULL OR leased_until <= now() AND (
              feeds.watermark < courses.watermark OR work_at <= now() OR NOT)sql",
                   kHasFollowedCourse, "))"));
}

absl::StatusOr<std::optional<Turn>> StartTurn(Database& database, std::string_view course_id,
                                              int max_students, absl::Duration lease_time) {
  return Transact<Writing>(
      database, [&](Transaction& transaction) -> absl::StatusOr<std::optional<Turn>> {
        ABSL_ASSIGN_OR_RETURN(const Course held, HoldCourse(transaction, course_id));
        if (!TryLockShared(transaction, held.key, CourseLock::kStoredRows)) return std::nullopt;
        const int64_t now = ReadClock(transaction);
        const pqxx::result feed =
            Run(transaction, R"sql(
            INSERT INTO feeds (course_key, leased_until) VALUES ($1, $3)
            ON CONFLICT (course_key) DO UPDATE
            SET turn = feeds.turn + 1, leased_until = excluded.leased_until
            WHERE feeds.leased_until <= $2 RETURNING *)sql",
                held.key, ToSqlTime(now), ToSqlTime(now + absl::ToInt64Microseconds(lease_time)));
        if (feed.empty()) return std::nullopt;
        // Read under the locks, the course is no older than it was in any earlier turn.
        ABSL_ASSIGN_OR_RETURN(const Course course, FindCourse(transaction, held.key, course_id));
        Turn turn{course, feed[0]["turn"].as<int64_t>(), now};
        if (NoteChanges(transaction, course, feed[0]))
          turn.flags = ReadFlags(transaction, course.key);
        turn.students = ReadMostUrgent(transaction, course.key, max_students);
        turn.is_full = std::ssize(turn.students) == max_students;
        return turn;
      });
}

absl::Status EndTurn(Database& database, const Turn& turn, const Findings& findings) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::Status {
    const int64_t key = turn.course.key;
    ABSL_RETURN_IF_ERROR(HoldCourse(transaction, turn.course.id).status());
    LockShared(transaction, key, CourseLock::kStoredRows);
    ABSL_ASSIGN_OR_RETURN(const Course course, FindCourse(transaction, key, turn.course.id));
    // In another run of Postgres, the turn's number may have been given out again.
    if (course.postgres_run != turn.course.postgres_run ||
        Run(transaction, "SELECT FROM feeds WHERE course_key = $1 AND turn = $2 FOR NO KEY UPDATE",
            key, turn.number)
            .empty()) {
      return absl::OkStatus();
    }
    RecordFindings(transaction, turn, findings);
    const bool has_more = NoteRewrites(transaction, turn.course) || turn.is_full ||
                          findings.student_ids.size() < turn.students.size();
    Run(transaction, R"sql(
        UPDATE feeds SET turn = turn + 1, leased_until = '-infinity', work_at = CASE
            WHEN has_stale_flags OR $2 THEN '-infinity'
            ELSE (SELECT min(due_at) FROM masteries WHERE course_key = $1 AND is_held) END
        WHERE course_key = $1)sql",
        key, has_more);
    return absl::OkStatus();
  });
}

absl::StatusOr<FeedProgress> ReadFeedProgress(Database& database, int64_t course_key) {
  static const std::string sql = absl::StrCat(R"sql(
      SELECT least(feeds.watermark, (SELECT min(watermark) FROM stale_students
                                     WHERE course_key = $1 AND cause = $2)),
             greatest(feeds.model_version, 0),
             NOT has_stale_flags
             AND NOT EXISTS (SELECT FROM stale_students WHERE course_key = $1 AND cause = $3) AND)sql",
                                              kHasFollowedCourse, R"sql(
      FROM courses JOIN feeds USING (course_key) WHERE course_key = $1)sql");
  const auto convert = +[](pqxx::row_ref row) {
    return FeedProgress{row[0].as<int64_t>(), row[1].as<int64_t>(), row[2].as<bool>()};
  };
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<FeedProgress> found,
      SelectAll(database, convert, sql, course_key, static_cast<int>(Staleness::kResponses),
                static_cast<int>(Staleness::kCourse)));
  return found.empty() ? FeedProgress() : found.front();
}

void MarkStale(Transaction& transaction, int64_t course_key,
               const std::vector<std::string>& student_ids) {
  // Earlier writes that have not been followed may be the same students'.
  const int64_t followed = AbandonTurn(transaction, course_key);
  AddStale(transaction, course_key, Staleness::kResponses, followed, "SELECT unnest($4::text[])",
           student_ids);
}

void EraseFromFeed(Transaction& transaction, int64_t course_key, const std::string& student_id) {
  for (const char* table : {"stale_students", "masteries", "events", "students"}) {
    Run(transaction,
        absl::StrCat("DELETE FROM ", table, " WHERE course_key = $1 AND student_id = $2"),
        course_key, student_id);
  }
  DeleteCarried(transaction, course_key, {student_id});
  AbandonTurn(transaction, course_key);
}

}  // namespace cogd::storage
