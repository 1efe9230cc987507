#include "storage/responses/answer_log.h"

#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/courses/course_row.h"
#include "storage/responses/attempt_arrays.h"

namespace cogd::storage {
namespace {

// The loop over the writes has the order of their key, so nothing is sorted and it ends at the
// limit.
std::string LogPageSql() {
  return absl::StrCat("SELECT", kCourseColumns, ", page.* FROM courses, (SELECT", kAttemptArrays,
                      R"sql(,
                 coalesce(array_agg(student_id), '{}') student_ids,
                 coalesce(array_agg(watermark), '{}') watermarks,
                 coalesce(array_agg(arrival), '{}') arrivals,
                 coalesce(array_agg(arrival <@ $4::int8multirange), '{}') are_trained
          FROM (SELECT writes.watermark, written.*
                FROM (SELECT watermark, stamp FROM response_writes
                      WHERE course_key = $1 AND watermark >= $2 ORDER BY watermark) writes,
                LATERAL (SELECT * FROM responses
                         WHERE course_key = $1 AND stamp = writes.stamp AND score IS NOT NULL
                           AND arrival > CASE WHEN writes.watermark = $2 THEN $3::bigint ELSE -1 END
                         ORDER BY arrival LIMIT $5) written
                LIMIT $5) answers) page
      WHERE course_key = $1)sql");
}

}  // namespace

absl::StatusOr<LogStart> ReadLogStart(Database& database, const Course& course,
                                      int64_t model_version) {
  // A write can take its arrivals before a training reads, and commit after that.
  const std::string sql = absl::StrCat("SELECT", kCourseColumns, R"sql(,
          is_found, trained_watermark, trained_changes,
          int8multirange(int8range(NULL, last_arrival, '(]')) - (
              SELECT coalesce(range_agg(int8range(arrival, arrival + 1)), '{}')
              FROM response_writes writes, LATERAL (
                  SELECT arrival FROM responses
                  WHERE course_key = $1 AND stamp = writes.stamp AND arrival > writes.stamp
                  ORDER BY arrival) late
              WHERE course_key = $1 AND watermark > trained_watermark
                AND stamp BETWEEN 1 AND last_arrival) AS trained_arrivals, has_undone
      FROM courses, (
          SELECT count(*) > 0, coalesce(max(watermark), 0), coalesce(max(response_changes), 0),
                 coalesce(max(last_arrival), -1), coalesce(bool_or(has_undone_responses), false)
          FROM models WHERE course_key = $1 AND model_version = $2
      ) trained (is_found, trained_watermark, trained_changes, last_arrival, has_undone)
      WHERE course_key = $1)sql");
  return Transact<Autocommit>(database, [&](Transaction& transaction) -> absl::StatusOr<LogStart> {
    const pqxx::result rows = Run(transaction, sql, course.key, model_version);
    ABSL_ASSIGN_OR_RETURN(Course present, CourseOf(rows, course.id));
    if (model_version != 0 && !rows[0]["is_found"].as<bool>()) {
      return absl::NotFoundError(absl::StrCat("the course has no model ", model_version));
    }
    return LogStart{std::move(present), rows[0]["trained_watermark"].as<int64_t>(),
                    rows[0]["trained_changes"].as<int64_t>(),
                    rows[0]["trained_arrivals"].as<std::string>(),
                    rows[0]["has_undone"].as<bool>()};
  });
}

absl::StatusOr<LogPage> ReadLog(Database& database, const LogStart& start, LogPlace after,
                                int limit) {
  const auto convert = [&](const pqxx::result& rows) -> absl::StatusOr<LogPage> {
    LogPage page;
    ABSL_ASSIGN_OR_RETURN(page.course, CourseOf(rows, start.course.id));
    std::vector<Response> responses = ToResponses(rows[0]);
    std::vector<std::string> student_ids = ToVector<std::string>(rows[0]["student_ids"]);
    const std::vector<int64_t> watermarks = ToVector<int64_t>(rows[0]["watermarks"]);
    const std::vector<int64_t> arrivals = ToVector<int64_t>(rows[0]["arrivals"]);
    const std::vector<bool> are_trained = ToVector<bool>(rows[0]["are_trained"]);
    page.answers.reserve(responses.size());
    for (size_t i = 0; i < responses.size(); ++i) {
      page.answers.push_back({std::move(student_ids[i]),
                              std::move(responses[i]),
                              {watermarks[i], arrivals[i]},
                              are_trained[i]});
    }
    return page;
  };
  static const std::string sql = LogPageSql();
  return RunPrepared<LogPage>(database, "read_log", sql, convert, start.course.key, after.watermark,
                              after.arrival, start.trained_arrivals, limit);
}

bool IsLogRewritten(const Course& earlier, const Course& later) {
  // A new response raises both counts by one, and so does one that stops being voided. Any other
  // change widens the gap between them.
  const auto past_of = [](const Course& course) {
    return std::tuple(course.key, course.postgres_run, course.erasure_count,
                      course.response_changes - course.response_count);
  };
  return past_of(earlier) != past_of(later);
}

}  // namespace cogd::storage
