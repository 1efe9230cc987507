#include "storage/responses/responses.h"

#include <cmath>
#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/courses/course_row.h"
#include "storage/feed/carried_rows.h"
#include "storage/responses/attempt_arrays.h"
#include "storage/responses/known_responses.h"

namespace cogd::storage {
namespace {

// `students` gives rows of an id and its place. The subquery's order is that of the primary key, so
// nothing is sorted.
std::string LiveResponsesSql(std::string_view students, std::string_view condition = "true") {
  return absl::StrCat("SELECT", kCourseColumns, ", attempts.*, carried.* FROM courses LEFT JOIN ",
                      students, " AS students (id, place) ON true LEFT JOIN LATERAL (SELECT",
                      kCarriedColumns, R"sql(
          FROM carried_masteries own
          WHERE own.course_key = $1 AND student_id = students.id
            AND model_version = coalesce(nullif((SELECT $3::bigint), 0), active_model_version)
            AND own.mastery_threshold = courses.mastery_threshold OFFSET 0) carried ON true
      CROSS JOIN LATERAL (SELECT)sql",
                      kAttemptArrays, R"sql(, coalesce(max(arrival), -1) last_arrival
          FROM (SELECT * FROM responses
                WHERE responses.course_key = $1 AND student_id = students.id
                  AND score IS NOT NULL AND )sql",
                      condition, R"sql(
                ORDER BY answered_at, arrival) ordered) attempts
      WHERE course_key = $1 AND course_id = $4
      ORDER BY place)sql");
}

void AddStudent(pqxx::row_ref row, LiveResponses& live) {
  const std::vector<Response>& attempts = live.by_student.emplace_back(ToResponses(row));
  std::vector<MasteryRecord>& recorded = live.recorded.emplace_back();
  ReadingEnd& end = live.ends.emplace_back(row["last_arrival"].as<int64_t>());
  if (row["checksums"].is_null()) return;
  CarriedMasteries carried = ToCarried(row);
  recorded = StandingRecords(carried, attempts);
  if (recorded.size() < carried.records.size()) end.checksums = std::move(carried.checksums);
}

absl::StatusOr<LiveResponses> ToLiveResponses(const Database& database, const pqxx::result& rows,
                                              std::string_view course_id, size_t student_count) {
  LiveResponses live;
  ABSL_ASSIGN_OR_RETURN(live.course, CourseOf(rows, course_id));
  for (int student = 0; std::cmp_less(student, student_count); ++student) {
    ABSL_RETURN_IF_ERROR(database.CheckCancellation());
    AddStudent(rows[student], live);
  }
  return live;
}

pqxx::result SelectAttempts(Transaction& transaction, int64_t course_key,
                            std::string_view course_id, const std::vector<std::string>& student_ids,
                            int64_t model_version) {
  return Run(transaction, LiveResponsesSql("unnest($2::text[]) WITH ORDINALITY"), course_key,
             student_ids, model_version, course_id);
}

}  // namespace

absl::StatusOr<LiveResponses> ReadLiveResponses(Database& database, std::string_view course_id,
                                                const std::vector<std::string>& student_ids,
                                                int64_t model_version) {
  const auto convert = [&](const pqxx::result& rows) {
    return ToLiveResponses(database, rows, course_id, student_ids.size());
  };
  return WithKey(database, course_id, [&](int64_t key) {
    // Postgres would plan again for every list, since it cannot know the list's length.
    if (student_ids.size() == 1) {
      static const std::string sql = LiveResponsesSql("(SELECT $2::text, 1)");
      return RunPrepared<LiveResponses>(database, "read_attempts", sql, convert, key,
                                        student_ids.front(), model_version, course_id);
    }
    return Transact<Autocommit>(database, [&](Transaction& transaction) {
      return convert(SelectAttempts(transaction, key, course_id, student_ids, model_version));
    });
  });
}

absl::StatusOr<LiveResponses> ReadLiveResponses(Transaction& transaction, const Course& course,
                                                const std::vector<std::string>& student_ids) {
  const pqxx::result rows = SelectAttempts(transaction, course.key, course.id, student_ids, 0);
  LiveResponses live;
  ABSL_ASSIGN_OR_RETURN(live.course, CourseOf(rows, course.id));
  for (int student = 0; student < std::ssize(student_ids); ++student) {
    AddStudent(rows[student], live);
  }
  return live;
}

absl::StatusOr<LiveResponses> ReadResponsesAmong(Database& database, std::string_view course_id,
                                                 const std::vector<std::string>& student_ids,
                                                 std::string_view arrivals) {
  const std::string sql =
      LiveResponsesSql("unnest($2::text[]) WITH ORDINALITY", "arrival <@ $5::int8multirange");
  return WithKey(database, course_id, [&](int64_t key) {
    return Transact<Autocommit>(database, [&](Transaction& transaction) {
      return ToLiveResponses(database,
                             Run(transaction, sql, key, student_ids, 0, course_id, arrivals),
                             course_id, student_ids.size());
    });
  });
}

absl::StatusOr<std::map<std::string, StoredEvent>> ReadByEventId(
    Database& database, int64_t course_key, std::string_view student_id,
    const std::vector<std::string>& event_ids) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    absl::StatusOr<std::map<std::string, StoredEvent>> found(std::in_place);
    for (const ResponseRow& row :
         FindByEventId(transaction, course_key, {event_ids.begin(), event_ids.end()})) {
      if (row.event().student_id != student_id) continue;
      (*found)[row.event().event_id] = (*found)[row.alias_id] = row.stored;
    }
    found->erase("");
    return found;
  });
}

absl::StatusOr<std::vector<std::string>> ListStudents(Database& database, int64_t course_key,
                                                      std::string_view after_id, int limit) {
  // Hops through the index from one student to the next, rather than reading all their rows.
  return SelectAll(
      database, +[](pqxx::row_ref row) { return row[0].as<std::string>(); }, R"sql(
      WITH RECURSIVE students (id) AS (
          SELECT min(student_id) FROM responses
          WHERE course_key = $1 AND student_id > $2 AND score IS NOT NULL
          UNION ALL
          SELECT (SELECT min(student_id) FROM responses
                  WHERE course_key = $1 AND student_id > id AND score IS NOT NULL)
          FROM students WHERE id IS NOT NULL)
      SELECT id FROM students WHERE id IS NOT NULL LIMIT $3)sql",
      course_key, after_id, limit);
}

absl::StatusOr<int64_t> CountLeftOut(Database& database, const Course& course) {
  if (course.settings.attempt_policy == AttemptPolicy::kAll || course.response_count == 0) return 0;
  return Transact<Autocommit>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    // Every other policy keeps exactly one response for each student and exercise.
    const auto share = Run(transaction, R"sql(
        SELECT coalesce(1 - count(*) / sum(attempts), 0)
        FROM (SELECT count(*) AS attempts
              FROM (SELECT student_id, exercise_id FROM responses
                    WHERE course_key = $1 AND score IS NOT NULL
                    ORDER BY student_id, answered_at, arrival LIMIT $2) sample
              GROUP BY student_id, exercise_id) pairs)sql",
                           course.key, kLeftOutSampleSize)
                           .one_field()
                           .as<double>();
    return std::llround(share * static_cast<double>(course.response_count));
  });
}

}  // namespace cogd::storage
