#include "server/monitoring/gauges.h"

#include <algorithm>

#include <absl/time/clock.h>

#include "storage/admin/overview.h"
#include "storage/postgres/failures.h"

namespace cogd {
namespace {

constexpr absl::Duration kMaxReadTime = absl::Seconds(2);  // Well within a scrape's timeout.

void ReadCourse(const storage::CourseOverview& course, Gauges& gauges) {
  const prometheus::Labels labels = {{"course", course.id}};
  gauges.Add("cogd_course_responses_since_training",
             "Responses stored or corrected since the active model's data was read.",
             course.responses_since_training, labels);
  gauges.Add("cogd_course_last_job_failed", "1 if the last job to end failed or was rejected.",
             course.has_last_job_failed, labels);
  gauges.Add("cogd_course_last_job_rejected", "1 if the last job to end was rejected.",
             course.was_last_job_rejected, labels);
  if (course.model_age_seconds) {
    gauges.Add("cogd_course_model_age_seconds", "Time since the active model was published.",
               *course.model_age_seconds, labels);
  }
  if (course.log_loss && course.irt_log_loss) {
    gauges.Add("cogd_course_held_out_log_loss", "The active model's, per answer.", *course.log_loss,
               labels);
    gauges.Add("cogd_course_held_out_irt_log_loss", "Plain IRT's, on the same answers.",
               *course.irt_log_loss, labels);
  }
  gauges.Add("cogd_course_live_answers", "Answers that the active model forecast as they came.",
             course.live_answers, labels);
  if (course.live_answers == 0) return;
  gauges.Add("cogd_course_live_log_loss", "Of those forecasts, per answer.", course.live_log_loss,
             labels);
  gauges.Add("cogd_course_live_constant_log_loss", "Of always forecasting those answers' mean.",
             course.live_constant_log_loss, labels);
  gauges.Add("cogd_course_live_calibration_error", "The mean gap between forecasts and scores.",
             course.live_calibration_error, labels);
}

}  // namespace

void Gauges::AddSeries(const std::string& name, const std::string& help, double value,
                       const prometheus::Labels& labels) {
  auto family = std::ranges::find(families_, name, &prometheus::MetricFamily::name);
  if (family == families_.end()) {
    family = families_.insert(family, {name, help, prometheus::MetricType::Gauge});
  }
  prometheus::ClientMetric& series = family->metric.emplace_back();
  series.gauge.value = value;
  for (const auto& [label, text] : labels) series.label.push_back({label, text});
}

void ReadInstallation(const storage::Database& database, int max_courses, Gauges& gauges) {
  storage::Database briefly = database.With([end = absl::Now() + kMaxReadTime] {
    return absl::Now() < end ? absl::OkStatus() : absl::DeadlineExceededError("too slow");
  });
  absl::StatusOr<storage::Overview> overview = storage::ReadOverview(briefly, max_courses);
  if (absl::IsUnavailable(overview.status())) {
    // If only a node of Citus is down, the pool soon knows, and leaves out its courses.
    absl::SleepFor(absl::Milliseconds(300));
    overview = storage::ReadOverview(briefly, max_courses);
  }
  const bool is_read_only =
      overview.ok() && storage::IsReadOnlyFailure(storage::CheckWritable(briefly));
  gauges.Add("cogd_database_up", "1 if Postgres answered this scrape and takes writes.",
             overview.ok() && !is_read_only);
  gauges.Add("cogd_database_read_only", "1 if Postgres answered but takes no writes.",
             is_read_only);
  if (!overview.ok()) return;
  const std::string jobs = "Jobs that have not ended.";
  gauges.Add("cogd_jobs", jobs, overview->waiting_jobs, {{"state", "waiting"}});
  gauges.Add("cogd_jobs", jobs, overview->running_jobs, {{"state", "running"}});
  gauges.Add("cogd_job_longest_wait_seconds", "How long a job has waited for a free worker.",
             overview->longest_wait_seconds);
  gauges.Add("cogd_courses", "How many courses there are.", overview->course_count);
  gauges.Add("cogd_failing_courses", "How many courses' last job failed or was rejected.",
             overview->failing_course_count);
  gauges.Add("cogd_unreachable_courses", "How many courses are on a node of Citus that is down.",
             overview->unreachable_course_count);
  for (const storage::CourseOverview& course : overview->courses) ReadCourse(course, gauges);
}

}  // namespace cogd
