#include "storage/courses/exposures.h"

#include <format>
#include <tuple>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "storage/courses/consistent_read.h"
#include "storage/courses/course_row.h"

namespace cogd::storage {
namespace {

// How many tests an exercise may have, where $2 is the cap. 0.2 × 15 is a little above 3.
std::string AllowedOf(std::string_view tests) {
  return absl::StrCat("greatest(ceil($2::float8 * (", tests, ") - 1e-6), 1)");
}

// The lock on that row makes a course's selections count one after another.
int64_t AddTests(Transaction& transaction, int64_t course_key, int count) {
  return Run(transaction, R"sql(
      INSERT INTO exposures AS stored VALUES ($1, '', $2)
      ON CONFLICT (course_key, exercise_id) DO UPDATE SET test_count = stored.test_count + $2
      RETURNING test_count)sql",
             course_key, count)
      .one_field()
      .as<int64_t>();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadOverexposed(Database& database, const Course& course,
                                                         bool starts_test) {
  static const std::string sql = absl::StrCat(
      "SELECT exercise_id FROM exposures WHERE course_key = $1 AND exercise_id > '' "
      "AND test_count >= ",
      AllowedOf("$3::int + (SELECT test_count FROM exposures "
                "WHERE course_key = $1 AND exercise_id = '')"));
  const auto convert = [](const pqxx::result& rows) {
    return ColumnOf(rows, [](pqxx::row_ref row) { return row[0].as<std::string>(); });
  };
  return RunPrepared<std::vector<std::string>>(database, "read_overexposed", sql, convert,
                                               course.key, course.settings.max_exposure,
                                               starts_test ? 1 : 0);
}

absl::Status CountExposures(Database& database, const Course& course, bool starts_test,
                            const std::vector<std::string>& exercise_ids) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const Course held, HoldCourse(transaction, course.id));
    if (held.key != course.key) return NoCourseError(course.id);
    const int64_t tests = AddTests(transaction, course.key, starts_test ? 1 : 0);
    // Citus passes no parameter on to the last clause; these are numbers of our own.
    const std::string allowed = absl::StrReplaceAll(
        AllowedOf(absl::StrCat(tests)), {{"$2", std::format("{}", course.settings.max_exposure)}});
    const pqxx::result counted = Run(transaction, R"sql(
        INSERT INTO exposures AS stored SELECT $1, unnest($2::text[]), 1
        ON CONFLICT (course_key, exercise_id) DO UPDATE SET test_count = stored.test_count + 1
        WHERE stored.test_count < )sql" + allowed + " RETURNING exercise_id",
                                     course.key, exercise_ids);
    if (std::cmp_equal(counted.size(), exercise_ids.size())) return absl::OkStatus();
    return absl::AbortedError("an exercise has reached its cap");
  });
}

void ClearExposures(Transaction& transaction, int64_t course_key) {
  AddTests(transaction, course_key, 0);
  Run(transaction, "DELETE FROM exposures WHERE course_key = $1", course_key);
}

absl::StatusOr<ExposureList> ListExposures(Database& database, int64_t course_key,
                                           const Exposure& after, int limit) {
  return ReadConsistently(database, course_key, [&](Transaction& transaction) {
    absl::StatusOr<ExposureList> list(std::in_place);
    // Each of an exercise's tests shares it with all its other tests.
    std::tie(list->test_count, list->exercise_count, list->overlap) =
        Run(transaction, R"sql(
        SELECT coalesce(tests, 0), exercises,
               CASE WHEN tests > 1 THEN least(coalesce(others, 0) / (tests - 1), 1) ELSE 0 END
        FROM (SELECT max(test_count) FROM exposures
              WHERE course_key = $1 AND exercise_id = '') AS started (tests),
             (SELECT count(*), sum(test_count::float8 * (test_count - 1)) / sum(test_count)
              FROM exposures WHERE course_key = $1 AND exercise_id > '') AS used (exercises, others))sql",
            course_key)
            .one_row()
            .as<int64_t, int64_t, double>();
    for (const pqxx::row_ref row : Run(transaction, R"sql(
        SELECT exercise_id, test_count FROM exposures
        WHERE course_key = $1 AND exercise_id > '' AND (-test_count, exercise_id) > (-$2::bigint, $3)
        ORDER BY -test_count, exercise_id LIMIT $4)sql",
                                       course_key, after.test_count, after.exercise_id, limit)) {
      list->exposures.push_back({row[0].as<std::string>(), row[1].as<int64_t>()});
    }
    return list;
  });
}

}  // namespace cogd::storage
