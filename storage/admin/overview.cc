#include "storage/admin/overview.h"

#include <tuple>

#include "storage/postgres/sql.h"

namespace cogd::storage {

absl::StatusOr<Overview> ReadOverview(Database& database, int max_courses) {
  return Transact<ConsistentRead>(
      database, [&](Transaction& transaction) -> absl::StatusOr<Overview> {
        auto overview =
            std::make_from_tuple<Overview>(Run(transaction, R"sql(
        SELECT count(waits_since), count(free_since),
               greatest(extract(EPOCH FROM now() - min(coalesce(free_since, waits_since))), 0),
               (SELECT count(*) FROM courses),
               (SELECT count(*) FROM courses WHERE 'succeeded' <> (
                    SELECT state FROM jobs
                    WHERE course_key = courses.course_key
                      AND state IN ('succeeded', 'failed', 'rejected')
                    ORDER BY job_id DESC LIMIT 1))
        FROM (SELECT min(created_at) FILTER (WHERE state = 'waiting') AS waits_since,
                     min(lease_expires_at) FILTER (WHERE state = 'running') AS free_since
              FROM jobs WHERE state IN ('waiting', 'running') GROUP BY course_key) by_course)sql")
                                               .one_row()
                                               .as<int64_t, int64_t, double, int64_t, int64_t>());
        using Figure = std::optional<double>;
        for (const pqxx::row_ref row : Run(transaction, R"sql(
        SELECT course_id, courses.response_changes - coalesce(models.response_changes, 0),
               coalesce(last_job.state <> 'succeeded', false),
               coalesce(last_job.state = 'rejected', false),
               extract(EPOCH FROM now() - models.created_at),
               CASE WHEN held_out_answers > 0 THEN models.log_loss END,
               CASE WHEN held_out_answers > 0 THEN irt_log_loss END,
               coalesce(live.answer_count, 0), coalesce(live.log_loss, 0),
               coalesce(constant_log_loss, 0), coalesce(calibration_error, 0)
        FROM (SELECT * FROM courses ORDER BY changed_at DESC LIMIT $1) courses
        LEFT JOIN LATERAL (
            SELECT state FROM jobs
            WHERE jobs.course_key = courses.course_key
              AND state IN ('succeeded', 'failed', 'rejected')
            ORDER BY jobs.job_id DESC LIMIT 1) last_job ON true
        LEFT JOIN models
        ON (models.course_key, models.model_version) = (courses.course_key, active_model_version)
        LEFT JOIN live_accuracy live
        ON (live.course_key, live.model_version) = (courses.course_key, active_model_version))sql",
                                           max_courses)) {
          overview.courses.push_back(std::make_from_tuple<CourseOverview>(
              row.as<std::string, int64_t, bool, bool, Figure, Figure, Figure, int64_t, double,
                     double, double>()));
        }
        return overview;
      });
}

absl::Status CheckWritable(Database& database) {
  return Transact<Autocommit>(database, [](Transaction& transaction) {
    Run(transaction, "UPDATE courses SET watermark = watermark WHERE false");
    return absl::OkStatus();
  });
}

}  // namespace cogd::storage
