#include "storage/admin/overview.h"

#include <algorithm>
#include <tuple>

#include "storage/cluster/all_courses.h"
#include "storage/postgres/sql.h"

namespace cogd::storage {

namespace {

struct CourseState {
  CourseOverview course;
  std::optional<double> waited_seconds;  // By its waiting job.
  std::optional<double> free_seconds;    // Since the lease of its running job ran out.
};

CourseState ToCourseState(pqxx::row_ref row) {
  using Figure = std::optional<double>;
  return {{row[0].as<std::string>(), row[1].as<int64_t>(),
           !row[2].is_null() && row[2].view() != "succeeded", row[2].view() == "rejected",
           row[3].as<Figure>(), row[4].as<Figure>(), row[5].as<Figure>(), row[6].as<int64_t>(0),
           row[7].as(0.0), row[8].as(0.0), row[9].as(0.0)},
          row[10].as<Figure>(),
          row[11].as<Figure>()};
}

}  // namespace

absl::StatusOr<Overview> ReadOverview(Database& database, int max_courses) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<CourseState> states,
                        SelectOfAllCourses(database, ToCourseState, R"sql(
      SELECT course_id, courses.response_changes - coalesce(models.response_changes, 0),
             (SELECT state FROM jobs WHERE course_key = courses.course_key AND course_key {wanted}
                AND state IN ('succeeded', 'failed', 'rejected') ORDER BY job_id DESC LIMIT 1),
             extract(EPOCH FROM now() - models.created_at),
             CASE WHEN held_out_answers > 0 THEN models.log_loss END,
             CASE WHEN held_out_answers > 0 THEN irt_log_loss END,
             live.answer_count, live.log_loss, constant_log_loss, calibration_error,
             extract(EPOCH FROM now() - waiting.created_at),
             extract(EPOCH FROM now() - running.lease_expires_at)
      FROM courses
      LEFT JOIN models
      ON (models.course_key, models.model_version) = (courses.course_key, active_model_version)
      LEFT JOIN live_accuracy live
      ON (live.course_key, live.model_version) = (courses.course_key, active_model_version)
      LEFT JOIN jobs waiting ON waiting.course_key = courses.course_key AND waiting.state = 'waiting'
      LEFT JOIN jobs running ON running.course_key = courses.course_key AND running.state = 'running'
      WHERE courses.course_key {wanted} ORDER BY changed_at DESC)sql"));
  const std::shared_ptr<const Outage> outage = database.FindKnownOutage();
  Overview overview{.unreachable_course_count = outage ? std::ssize(outage->node_of) : 0};
  overview.course_count = std::ssize(states) + overview.unreachable_course_count;
  for (const auto& [course, waited, free] : states) {
    overview.waiting_jobs += waited ? 1 : 0;
    overview.running_jobs += free ? 1 : 0;
    overview.longest_wait_seconds =
        std::max(overview.longest_wait_seconds, free.value_or(waited.value_or(0)));
    overview.failing_course_count += course.has_last_job_failed ? 1 : 0;
    if (std::ssize(overview.courses) < max_courses) overview.courses.push_back(course);
  }
  return overview;
}

absl::Status CheckWritable(Database& database) {
  return Transact<Autocommit>(database, [](Transaction& transaction) {
    Run(transaction, "UPDATE deleted_courses SET watermark = watermark WHERE false");
    return absl::OkStatus();
  });
}

}  // namespace cogd::storage
