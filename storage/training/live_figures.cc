#include "storage/training/live_figures.h"

#include <utility>
#include <vector>

#include "storage/courses/course_row.h"
#include "storage/postgres/sql.h"

namespace cogd::storage {

absl::Status SaveLiveFigures(Database& database, const Course& course, int64_t model_version,
                             const LiveFigures& figures) {
  return Transact<Writing>(database, [&](Transaction& transaction) {
    const absl::StatusOr<Course> held = HoldCourse(transaction, course.id);
    if (!held.ok() || held->key != course.key || held->postgres_run != course.postgres_run) {
      return absl::OkStatus();
    }
    Run(transaction, R"sql(
        INSERT INTO live_accuracy AS kept (course_key, model_version, watermark, answer_count,
                                           log_loss, constant_log_loss, calibration_error)
        SELECT $1::bigint, $2::bigint, $3, $4, $5, $6, $7
        WHERE $2 = 0 OR EXISTS (SELECT FROM models WHERE course_key = $1 AND model_version = $2)
        ON CONFLICT (course_key, model_version) DO UPDATE
        SET watermark = excluded.watermark, answer_count = excluded.answer_count,
            log_loss = excluded.log_loss, constant_log_loss = excluded.constant_log_loss,
            calibration_error = excluded.calibration_error
        WHERE kept.watermark <= excluded.watermark
          AND (kept.watermark, kept.log_loss) <> (excluded.watermark, excluded.log_loss))sql",
        course.key, model_version, figures.watermark, figures.answer_count, figures.log_loss,
        figures.constant_log_loss, figures.calibration_error);
    return absl::OkStatus();
  });
}

absl::StatusOr<std::map<int64_t, LiveFigures>> ReadLiveFigures(Database& database,
                                                               int64_t course_key) {
  const auto convert = +[](pqxx::row_ref row) {
    return std::pair(row[0].as<int64_t>(),
                     LiveFigures{row[1].as<int64_t>(), row[2].as<int64_t>(), row[3].as<double>(),
                                 row[4].as<double>(), row[5].as<double>()});
  };
  ABSL_ASSIGN_OR_RETURN(const auto rows, SelectAll(database, convert, R"sql(
      SELECT model_version, watermark, answer_count, log_loss, constant_log_loss, calibration_error
      FROM live_accuracy WHERE course_key = $1)sql",
                                                   course_key));
  return std::map<int64_t, LiveFigures>(rows.begin(), rows.end());
}

}  // namespace cogd::storage
