#include "storage/courses/courses.h"

#include <algorithm>
#include <iterator>

#include <absl/strings/str_cat.h>

#include "storage/admin/history.h"
#include "storage/cluster/outage.h"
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
      .activation_count = row["activation_count"].as<int64_t>(),
      .last_stamp = row["last_stamp"].as<int64_t>()};
}

std::string SelectCourseSql(std::string_view lock) {
  return absl::StrCat("SELECT", kCourseColumns,
                      " FROM courses WHERE course_key = $1 AND course_id = $2 ", lock);
}

// `function` takes the id and gives the key.
absl::StatusOr<Course> SelectAfter(Transaction& transaction, std::string_view function,
                                   std::string_view id, std::string_view lock) {
  const pqxx::result key = Run(transaction, absl::StrCat("SELECT ", function, "($1)"), id);
  if (key[0][0].is_null()) return NoCourseError(id);
  return CourseOf(Run(transaction, SelectCourseSql(lock), key[0][0].view(), id), id);
}

// `sql` takes the key, then the settings, and from $17 its own values.
template <typename... Values>
void WriteCourse(Transaction& transaction, std::string_view sql, int64_t key,
                 const CourseSettings& settings, const Values&... values) {
  const auto levels = [&](auto field) {
    const auto column = ColumnOf(settings.reporting.levels, field);
    return column.empty() ? std::nullopt : std::optional(column);
  };
  Run(transaction, sql, key, settings.mastery_threshold, settings.retrain_automatically,
      settings.min_new_responses, absl::ToInt64Microseconds(settings.debounce), settings.seed,
      static_cast<int>(settings.attempt_policy), settings.kept_models,
      settings.kept_models_with_snapshots, settings.new_exercise_share,
      settings.keeps_monthly_models, settings.reporting.scale.origin, settings.reporting.scale.unit,
      levels(&Level::name), levels(&Level::cut_score), settings.max_exposure, values...);
}

}  // namespace

absl::StatusOr<Course> CourseOf(const pqxx::result& rows, std::string_view id) {
  if (rows.empty()) return NoCourseError(id);
  return ToCourse(rows[0]);
}

absl::StatusOr<Course> FindCourse(Transaction& transaction, int64_t key, std::string_view id) {
  return CourseOf(Run(transaction, SelectCourseSql(""), key, id), id);
}

absl::StatusOr<Course> HoldCourse(Transaction& transaction, std::string_view id) {
  return SelectAfter(transaction, "hold_course", id, "");
}

absl::StatusOr<Course> LockCourse(Transaction& transaction, std::string_view id) {
  return SelectAfter(transaction, "pin_course_by_id", id, "FOR NO KEY UPDATE");
}

int64_t NewStamp(Transaction& transaction, const Course& course) {
  return TakeNumberAbove(transaction, "response_arrivals", course.last_stamp);
}

int64_t AdvanceWatermark(Transaction& transaction, const Course& course, Change change) {
  if (!course.is_written_in_run) NoteRun(transaction, course.key);
  const auto watermark = Run(transaction, R"sql(
      UPDATE courses
      SET watermark = watermark + 1, changed_at = statement_timestamp(),
          response_changes = response_changes + $2, response_count = response_count + $3,
          catalog_revision = catalog_revision + $4::bool::int,
          erasure_count = erasure_count + $5::bool::int, last_stamp = greatest(last_stamp, $6)
      WHERE course_key = $1 RETURNING watermark)sql",
                             course.key, change.changed_responses, change.to_response_count,
                             change.to_catalog, change.is_erasure, change.stamp)
                             .one_field()
                             .as<int64_t>();
  if (change.stamp) {
    Run(transaction, "INSERT INTO response_writes VALUES ($1, $2, $3)", course.key, watermark,
        change.stamp);
  }
  return watermark;
}

absl::StatusOr<Course> CreateCourse(Database& database, std::string_view id,
                                    const CourseSettings& settings, std::string_view source_id) {
  return TransactWithRetries(database, [&](Transaction& transaction) -> absl::StatusOr<Course> {
    const int64_t key = TakeNumberAbove(
        transaction, "course_numbers",
        transaction.query_value<int64_t>("SELECT coalesce(max(course_key), 0) FROM course_keys"));
    if (Run(transaction,
            "INSERT INTO course_keys VALUES ($1, $2) ON CONFLICT (course_id) DO NOTHING", id, key)
            .affected_rows() == 0) {
      return absl::AlreadyExistsError(absl::StrCat("course \"", id, "\" exists already"));
    }
    const pqxx::result first_watermark = Run(transaction, R"sql(
        SELECT coalesce(max(watermark) + 1, 0) FROM deleted_courses
        WHERE id_hash = course_lock($1))sql",
                                             id);
    WriteCourse(transaction, R"sql(
        INSERT INTO courses (course_key, mastery_threshold, retrain_automatically,
                             min_new_responses, debounce_micros, seed, attempt_policy, kept_models,
                             kept_models_with_snapshots, new_exercise_share, keeps_monthly_models,
                             scale_origin, scale_unit, level_names, cut_scores, max_exposure,
                             course_id, watermark, lost_watermarks)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18,
                int8multirange(int8range(1, greatest($18::bigint, 1)))))sql",
                key, settings, id, first_watermark[0][0].view());
    const History history = ReadHistory(transaction, key);
    Run(transaction,
        "UPDATE courses SET written_run = $2, written_history = $3 WHERE course_key = $1", key,
        history.run, history.name);
    if (!source_id.empty()) {
      ABSL_ASSIGN_OR_RETURN(const Course course, FindCourse(transaction, key, id));
      ABSL_RETURN_IF_ERROR(StartFromCourse(transaction, course, source_id));
    }
    return FindCourse(transaction, key, id);
  });
}

absl::StatusOr<Course> GetCourse(Database& database, std::string_view id) {
  static const std::string sql = SelectCourseSql("");
  const auto convert = [&](const pqxx::result& rows) { return CourseOf(rows, id); };
  return WithKey(database, id, [&](int64_t key) {
    return RunPrepared<Course>(database, "read_course", sql, convert, key, id);
  });
}

absl::StatusOr<std::vector<Course>> GetCourses(Database& database, std::vector<std::string> ids) {
  if (const std::shared_ptr<const Outage> outage = database.FindKnownOutage()) {
    std::erase_if(ids, [&](const std::string& id) { return !outage->Check(id).ok(); });
  }
  return ListCourses(database, ids, "", static_cast<int>(ids.size()));
}

absl::StatusOr<std::vector<Course>> ListCourses(
    Database& database, const std::optional<std::vector<std::string>>& among,
    std::string_view after_id, int limit) {
  using Entry = std::pair<std::string, int64_t>;
  const auto to_entry =
      +[](pqxx::row_ref row) { return Entry(row[0].as<std::string>(), row[1].as<int64_t>()); };
  const std::string sql = absl::StrCat(
      "SELECT", kCourseColumns, " FROM courses WHERE course_key = ANY ($1) ORDER BY course_id");
  const std::shared_ptr<const Outage> outage = database.FindKnownOutage();
  std::vector<Course> courses;
  // A course may be deleted between the two statements, and a short page would end the list.
  for (std::string last(after_id); std::ssize(courses) < limit;) {
    const int64_t wanted = limit - std::ssize(courses);
    ABSL_ASSIGN_OR_RETURN(const std::vector<Entry> entries, SelectAll(database, to_entry, R"sql(
        SELECT course_id, course_key FROM course_keys
        WHERE ($1::text[] IS NULL OR course_id = ANY ($1)) AND course_id > $2
        ORDER BY course_id LIMIT $3)sql",
                                                                      among, last, wanted));
    if (entries.empty()) break;
    if (outage) {
      for (const Entry& each : entries) ABSL_RETURN_IF_ERROR(outage->Check(each.first));
    }
    ABSL_ASSIGN_OR_RETURN(std::vector<Course> found,
                          SelectAll(database, ToCourse, sql, ColumnOf(entries, &Entry::second)));
    std::ranges::move(found, std::back_inserter(courses));
    if (std::ssize(entries) < wanted) break;
    last = entries.back().first;
  }
  return courses;
}

absl::StatusOr<Course> EditSettings(Database& database, std::string_view id,
                                    absl::FunctionRef<absl::Status(CourseSettings&)> edit) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Course> {
    ABSL_ASSIGN_OR_RETURN(Course course, LockCourse(transaction, id));
    const double max_exposure = course.settings.max_exposure;
    ABSL_RETURN_IF_ERROR(edit(course.settings));
    if (course.settings.max_exposure != max_exposure) ClearExposures(transaction, course.key);
    // A change of attempt policy makes training due, as a change of labels does.
    WriteCourse(transaction, R"sql(
        UPDATE courses
        SET mastery_threshold = $2, retrain_automatically = $3, min_new_responses = $4,
            debounce_micros = $5, seed = $6, attempt_policy = $7, kept_models = $8,
            kept_models_with_snapshots = $9, new_exercise_share = $10, keeps_monthly_models = $11,
            scale_origin = $12, scale_unit = $13, level_names = $14, cut_scores = $15,
            max_exposure = $16, training_due_since = NULL,
            catalog_revision = catalog_revision
                               + (attempt_policy <> $7 AND catalog_revision > 0)::int
        WHERE course_key = $1)sql",
                course.key, course.settings);
    return FindCourse(transaction, course.key, id);
  });
}

}  // namespace cogd::storage
