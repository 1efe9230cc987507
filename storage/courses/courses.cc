#include "storage/courses/courses.h"

#include <absl/strings/str_cat.h>

#include "storage/admin/history.h"
#include "storage/courses/course_row.h"
#include "storage/courses/exposures.h"
#include "storage/courses/new_term.h"

namespace cogd::storage {
namespace {

ReportingScale ToReporting(pqxx::row_ref row) {
  ReportingScale reporting{{row["scale_origin"].as<double>(), row["scale_unit"].as<double>()}};
  if (row["level_names"].is_null()) return reporting;
  const std::vector<double> cut_scores = ToVector<double>(row["cut_scores"]);
  for (std::string& name : ToVector<std::string>(row["level_names"])) {
    reporting.levels.push_back({std::move(name), cut_scores.at(reporting.levels.size())});
  }
  return reporting;
}

Course ToCourse(pqxx::row_ref row) {
  return {
      .key = row["course_key"].as<int64_t>(),
      .id = row["course_id"].as<std::string>(),
      .settings = {.mastery_threshold = row["mastery_threshold"].as<double>(),
                   .retrain_automatically = row["retrain_automatically"].as<bool>(),
                   .min_new_responses = row["min_new_responses"].as<int64_t>(),
                   .debounce = absl::Microseconds(row["debounce_micros"].as<int64_t>()),
                   .seed = row["seed"].as<int64_t>(),
                   .attempt_policy = static_cast<AttemptPolicy>(row["attempt_policy"].as<int>()),
                   .kept_models = row["kept_models"].as<int>(),
                   .kept_models_with_snapshots = row["kept_models_with_snapshots"].as<int>(),
                   .keeps_monthly_models = row["keeps_monthly_models"].as<bool>(),
                   .new_exercise_share = row["new_exercise_share"].as<std::optional<double>>(),
                   .reporting = ToReporting(row),
                   .max_exposure = row["max_exposure"].as<double>()},
      .watermark = row["watermark"].as<int64_t>(),
      .response_count = row["response_count"].as<int64_t>(),
      .catalog_revision = row["catalog_revision"].as<int64_t>(),
      .active_model_version = row["active_model_version"].as<int64_t>(),
      .is_model_pinned = row["is_model_pinned"].as<bool>(),
      .response_changes = row["response_changes"].as<int64_t>(),
      .erasure_count = row["erasure_count"].as<int64_t>(),
      .created_at = ToTime(row["created_at"]),
      .postgres_run = row["postgres_run"].as<int64_t>(),
      .is_written_in_run = row["written_run"].view() == row["postgres_run"].view(),
      .activation_count = row["activation_count"].as<int64_t>()};
}

std::string SelectCourseSql(std::string_view lock) {
  return absl::StrCat("SELECT", kCourseColumns, " FROM courses WHERE course_id = $1 ", lock);
}

pqxx::result SelectCourse(Transaction& transaction, std::string_view id, std::string_view lock) {
  return Run(transaction, SelectCourseSql(lock), id);
}

// `sql` takes the id and then the settings.
pqxx::result WriteCourse(Transaction& transaction, std::string_view sql, std::string_view id,
                         const CourseSettings& settings) {
  return Run(transaction, absl::StrCat(sql, " RETURNING", kCourseColumns), id,
             settings.mastery_threshold, settings.retrain_automatically, settings.min_new_responses,
             absl::ToInt64Microseconds(settings.debounce), settings.seed,
             static_cast<int>(settings.attempt_policy), settings.kept_models,
             settings.kept_models_with_snapshots, settings.new_exercise_share,
             settings.keeps_monthly_models, settings.reporting.scale.origin,
             settings.reporting.scale.unit, ColumnOf(settings.reporting.levels, &Level::name),
             ColumnOf(settings.reporting.levels, &Level::cut_score), settings.max_exposure);
}

}  // namespace

absl::Status NoCourseError(std::string_view id) {
  return absl::NotFoundError(absl::StrCat(
      "course \"", id, "\" does not exist; create it with CreateCourse or `cogd import`"));
}

absl::StatusOr<Course> CourseOf(const pqxx::result& rows, std::string_view id) {
  if (rows.empty()) return NoCourseError(id);
  return ToCourse(rows[0]);
}

absl::StatusOr<Course> FindCourse(Transaction& transaction, std::string_view id) {
  return CourseOf(SelectCourse(transaction, id, ""), id);
}

absl::StatusOr<Course> HoldCourse(Transaction& transaction, std::string_view id) {
  return CourseOf(SelectCourse(transaction, id, "AND course_key = (SELECT hold_course($1))"), id);
}

absl::StatusOr<Course> LockCourse(Transaction& transaction, std::string_view id) {
  return CourseOf(SelectCourse(transaction, id, "FOR NO KEY UPDATE"), id);
}

int64_t NewStamp(Transaction& transaction, const Course& course) {
  if (!course.is_written_in_run) CatchUpArrivals(transaction, course.key);
  return transaction.query_value<int64_t>("SELECT nextval('response_arrivals')");
}

int64_t AdvanceWatermark(Transaction& transaction, int64_t course_key, Change change) {
  const auto advance = [&] {
    return Run(transaction, R"sql(
        WITH advanced AS (
            UPDATE courses
            SET watermark = watermark + 1, changed_at = clock_timestamp(),
                response_changes = response_changes + $2, response_count = response_count + $3,
                catalog_revision = catalog_revision + $4::bool::int,
                erasure_count = erasure_count + $5::bool::int
            WHERE course_key = $1 AND written_run = postgres_run()
            RETURNING watermark),
        logged AS (
            INSERT INTO response_writes (course_key, watermark, stamp)
            SELECT $1, watermark, $6 FROM advanced WHERE $6::bigint IS NOT NULL)
        SELECT watermark FROM advanced)sql",
               course_key, change.changed_responses, change.to_response_count, change.to_catalog,
               change.is_erasure, change.stamp);
  };
  pqxx::result advanced = advance();
  if (advanced.empty()) {
    CatchUpArrivals(transaction, course_key);
    NoteRun(transaction, course_key);
    advanced = advance();
  }
  return advanced.one_field().as<int64_t>();
}

absl::StatusOr<Course> CreateCourse(Database& database, std::string_view id,
                                    const CourseSettings& settings, std::string_view source_id) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Course> {
    CatchUpIdentity(transaction, "courses", "course_key");
    const pqxx::result rows = WriteCourse(transaction, R"sql(
        INSERT INTO courses (course_id, mastery_threshold, retrain_automatically,
                             min_new_responses, debounce_micros, seed, attempt_policy, kept_models,
                             kept_models_with_snapshots, new_exercise_share, keeps_monthly_models,
                             scale_origin, scale_unit, level_names, cut_scores, max_exposure,
                             watermark, lost_watermarks)
        SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, nullif($14::text[], '{}'),
               nullif($15::float8[], '{}'), $16, first,
               int8multirange(int8range(1, greatest(first, 1)))
        FROM (SELECT coalesce(max(watermark) + 1, 0) FROM deleted_courses
              WHERE id_hash = course_lock($1)) AS start (first)
        ON CONFLICT (course_id) DO NOTHING)sql",
                                          id, settings);
    if (rows.empty()) {
      return absl::AlreadyExistsError(absl::StrCat("course \"", id, "\" exists already"));
    }
    if (source_id.empty()) return ToCourse(rows[0]);
    ABSL_RETURN_IF_ERROR(StartFromCourse(transaction, ToCourse(rows[0]), source_id));
    return FindCourse(transaction, id);
  });
}

absl::StatusOr<Course> GetCourse(Database& database, std::string_view id) {
  static const std::string sql = SelectCourseSql("");
  return RunPrepared<Course>(
      database, "read_course", sql, [&](const pqxx::result& rows) { return CourseOf(rows, id); },
      id);
}

absl::StatusOr<std::vector<Course>> ListCourses(
    Database& database, const std::optional<std::vector<std::string>>& among,
    std::string_view after_id, int limit) {
  const std::string sql = absl::StrCat("SELECT", kCourseColumns, R"sql(
      FROM courses WHERE ($1::text[] IS NULL OR course_id = ANY ($1)) AND course_id > $2
      ORDER BY course_id LIMIT $3)sql");
  return SelectAll(database, ToCourse, sql, among, after_id, limit);
}

absl::StatusOr<Course> EditSettings(Database& database, std::string_view id,
                                    absl::FunctionRef<absl::Status(CourseSettings&)> edit) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Course> {
    ABSL_ASSIGN_OR_RETURN(Course course, LockCourse(transaction, id));
    const double max_exposure = course.settings.max_exposure;
    ABSL_RETURN_IF_ERROR(edit(course.settings));
    if (course.settings.max_exposure != max_exposure) ClearExposures(transaction, course.key);
    // A change of attempt policy makes training due, as a change of labels does.
    return CourseOf(WriteCourse(transaction, R"sql(
        UPDATE courses
        SET mastery_threshold = $2, retrain_automatically = $3, min_new_responses = $4,
            debounce_micros = $5, seed = $6, attempt_policy = $7, kept_models = $8,
            kept_models_with_snapshots = $9, new_exercise_share = $10, keeps_monthly_models = $11,
            scale_origin = $12, scale_unit = $13, level_names = nullif($14::text[], '{}'),
            cut_scores = nullif($15::float8[], '{}'), max_exposure = $16, training_due_since = NULL,
            catalog_revision = catalog_revision
                               + (attempt_policy <> $7 AND catalog_revision > 0)::int
        WHERE course_id = $1)sql",
                                id, course.settings),
                    id);
  });
}

}  // namespace cogd::storage
