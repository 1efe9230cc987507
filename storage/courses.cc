#include "storage/courses.h"

#include <absl/strings/str_cat.h>

#include "storage/course_row.h"

namespace cogd::storage {
namespace {

Course ToCourse(pqxx::row_ref row) {
  return {.key = row["course_key"].as<int64_t>(),
          .id = row["course_id"].as<std::string>(),
          .settings = {.mastery_threshold = row["mastery_threshold"].as<double>(),
                       .retrain_automatically = row["retrain_automatically"].as<bool>(),
                       .min_new_responses = row["min_new_responses"].as<int64_t>(),
                       .debounce = absl::Microseconds(row["debounce_micros"].as<int64_t>()),
                       .seed = row["seed"].as<int64_t>()},
          .watermark = row["watermark"].as<int64_t>(),
          .response_count = row["response_count"].as<int64_t>(),
          .catalog_revision = row["catalog_revision"].as<int64_t>(),
          .active_model_version = row["active_model_version"].as<int64_t>(),
          .created_at = ToTime(row["created_at"])};
}

pqxx::result SelectCourse(Transaction& transaction, std::string_view id, std::string_view lock) {
  return Run(transaction,
             absl::StrCat("SELECT", kCourseColumns, " FROM courses WHERE course_id = $1 ", lock),
             id);
}

// `sql` takes the id and then the settings.
pqxx::result WriteCourse(Transaction& transaction, std::string_view sql, std::string_view id,
                         const CourseSettings& settings) {
  return Run(transaction, absl::StrCat(sql, " RETURNING", kCourseColumns), id,
             settings.mastery_threshold, settings.retrain_automatically, settings.min_new_responses,
             absl::ToInt64Microseconds(settings.debounce), settings.seed);
}

}  // namespace

absl::StatusOr<Course> CourseOf(const pqxx::result& rows, std::string_view id) {
  if (rows.empty()) {
    return absl::NotFoundError(absl::StrCat(
        "course \"", id, "\" does not exist; create it with CreateCourse or `cogd import`"));
  }
  return ToCourse(rows[0]);
}

absl::StatusOr<Course> FindCourse(Transaction& transaction, std::string_view id) {
  return CourseOf(SelectCourse(transaction, id, ""), id);
}

absl::StatusOr<Course> LockCourse(Transaction& transaction, std::string_view id) {
  return CourseOf(SelectCourse(transaction, id, "FOR NO KEY UPDATE"), id);
}

int64_t AdvanceWatermark(Transaction& transaction, int64_t course_key, Change change) {
  return Run(transaction, R"sql(
      UPDATE courses
      SET watermark = watermark + 1, changed_at = clock_timestamp(),
          response_count = response_count + $2, catalog_revision = catalog_revision + $3
      WHERE course_key = $1
      RETURNING watermark)sql",
             course_key, change.new_responses, change.to_catalog ? 1 : 0)
      .one_field()
      .as<int64_t>();
}

absl::StatusOr<Course> CreateCourse(Database& database, std::string_view id,
                                    const CourseSettings& settings) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) -> absl::StatusOr<Course> {
    const pqxx::result rows = WriteCourse(transaction, R"sql(
        INSERT INTO courses (course_id, mastery_threshold, retrain_automatically,
                             min_new_responses, debounce_micros, seed)
        VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (course_id) DO NOTHING)sql",
                                          id, settings);
    if (rows.empty()) {
      return absl::AlreadyExistsError(absl::StrCat("course \"", id, "\" exists already"));
    }
    return ToCourse(rows[0]);
  });
}

absl::StatusOr<Course> GetCourse(Database& database, std::string_view id) {
  return Transact<Autocommit>(
      database, [&](Transaction& transaction) { return FindCourse(transaction, id); });
}

absl::StatusOr<std::vector<Course>> ListCourses(Database& database, std::string_view after_id,
                                                int limit) {
  const std::string sql = absl::StrCat(
      "SELECT", kCourseColumns, " FROM courses WHERE course_id > $1 ORDER BY course_id LIMIT $2");
  return SelectAll(database, ToCourse, sql, after_id, limit);
}

absl::StatusOr<Course> EditSettings(Database& database, std::string_view id,
                                    absl::FunctionRef<absl::Status(CourseSettings&)> edit) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Course> {
    ABSL_ASSIGN_OR_RETURN(Course course, LockCourse(transaction, id));
    ABSL_RETURN_IF_ERROR(edit(course.settings));
    return CourseOf(WriteCourse(transaction, R"sql(
        UPDATE courses
        SET mastery_threshold = $2, retrain_automatically = $3, min_new_responses = $4,
            debounce_micros = $5, seed = $6, training_due_since = NULL
        WHERE course_id = $1)sql",
                                id, course.settings),
                    id);
  });
}

}  // namespace cogd::storage
