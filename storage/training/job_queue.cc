#include "storage/training/job_queue.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "storage/courses/course_row.h"
#include "storage/training/jobs.h"

namespace cogd::storage {
namespace {

// `statement` lacks its WHERE clause, and numbers its own parameters from $4.
template <typename... Values>
absl::Status RunFenced(Transaction& transaction, const Lease& lease, std::string_view statement,
                       const Values&... values) {
  const std::string sql = absl::StrCat(statement, R"sql(
      WHERE course_key = $1 AND job_id = $2 AND attempt = $3
        AND state = 'running' AND lease_expires_at > clock_timestamp())sql");
  if (Run(transaction, sql, lease.course_key, lease.job_id, lease.attempt, values...)
          .affected_rows() == 0) {
    return absl::AbortedError("the job's lease has run out, or it was cancelled");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::optional<Lease>> ClaimJob(Database& database, absl::Duration lease_time,
                                              int64_t max_size) {
  // An exercise's record, with its text, counts as twenty responses.
  using Claim = absl::StatusOr<std::optional<Lease>>;
  return Transact<Autocommit>(database, [&](Transaction& transaction) -> Claim {
    const pqxx::result rows = Run(transaction, R"sql(
        WITH oldest AS (
            SELECT course_key, job_id, size FROM jobs, LATERAL (
                SELECT 1 + response_count + 20 * (SELECT count(*) FROM exercises
                                                  WHERE exercises.course_key = jobs.course_key)
                FROM courses WHERE courses.course_key = jobs.course_key) AS cost (size)
            WHERE size <= $2
              AND (state = 'running' AND lease_expires_at <= clock_timestamp()
                   OR state = 'waiting' AND NOT EXISTS (
                          SELECT FROM jobs other
                          WHERE other.course_key = jobs.course_key AND other.state = 'running'))
            ORDER BY created_at LIMIT 1
            FOR UPDATE OF jobs SKIP LOCKED),
        claimed AS (
            UPDATE jobs
            SET state = 'running', attempt = attempt + 1, stage = 'starting', progress = 0,
                retry_cause = CASE WHEN attempt = 0 THEN ''
                                   WHEN stage = 'interrupted' AND failure <> '' THEN failure
                                   ELSE 'its worker stopped' END,
                started_at = now(), lease_expires_at = clock_timestamp() + make_interval(secs => $1)
            FROM oldest WHERE (jobs.course_key, jobs.job_id) = (oldest.course_key, oldest.job_id)
            RETURNING jobs.course_key, jobs.job_id, attempt, failure, may_start_warm,
                      sets_new_scale, size)
        UPDATE courses
        SET claimed_response_changes = response_changes, claimed_erasure_count = erasure_count,
            claimed_catalog_revision = catalog_revision, training_due_since = NULL
        FROM claimed WHERE courses.course_key = claimed.course_key
        RETURNING courses.course_key, course_id, job_id, attempt, failure, may_start_warm,
                  sets_new_scale, size)sql",
                                  absl::ToDoubleSeconds(lease_time), max_size);
    if (rows.empty()) return std::nullopt;
    return std::make_from_tuple<Lease>(
        rows[0].as<int64_t, std::string, int64_t, int, std::string, bool, bool, int64_t>());
  });
}

absl::Status WaitForJob(Database& database, absl::Duration timeout) {
  bool can_listen = false;
  ABSL_RETURN_IF_ERROR(database.Use([&](Connection& connection) {
    can_listen = !connection.is_pooled();
    if (!can_listen) return;
    pqxx::connection& link = connection.link();
    const timeval wait = absl::ToTimeval(timeout);
    link.listen(kJobChannel, [](const pqxx::notification&) {});
    link.await_notification(wait.tv_sec, wait.tv_usec);
    link.listen(kJobChannel);  // Stops listening, before the pool gets the connection back.
  }));
  if (!can_listen) absl::SleepFor(timeout);
  return absl::OkStatus();
}

absl::StatusOr<int64_t> RenewLease(Database& database, const Lease& lease,
                                   absl::Duration lease_time, const Progress& progress) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    ABSL_RETURN_IF_ERROR(RunFenced(transaction, lease, R"sql(
        UPDATE jobs SET lease_expires_at = clock_timestamp() + make_interval(secs => $4),
                        stage = $5, progress = $6)sql",
                                   absl::ToDoubleSeconds(lease_time), progress.stage,
                                   progress.done));
    ABSL_ASSIGN_OR_RETURN(const Course course, FindCourse(transaction, lease.course_id));
    return course.erasure_count;
  });
}

absl::Status HandBackJob(Database& database, const Lease& lease, absl::Duration delay,
                         std::string_view cause) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    return RunFenced(transaction, lease, R"sql(
        UPDATE jobs SET lease_expires_at = clock_timestamp() + make_interval(secs => $4),
                        stage = 'interrupted', progress = 0, failure = $5)sql",
                     absl::ToDoubleSeconds(delay), cause);
  });
}

absl::Status FailJob(Database& database, const Lease& lease, std::string_view cause) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    return RunFenced(transaction, lease,
                     "UPDATE jobs SET state = 'failed', stage = '', ended_at = now(), failure = $4",
                     cause);
  });
}

absl::Status EndJob(Transaction& transaction, const Lease& lease, int64_t model_version,
                    std::string_view rejection) {
  return RunFenced(transaction, lease, R"sql(
      UPDATE jobs SET state = CASE $5 WHEN '' THEN 'succeeded' ELSE 'rejected' END, failure = $5,
                      stage = '', progress = 1, ended_at = clock_timestamp(),
                      model_version = $4)sql",
                   model_version, rejection);
}

absl::Status CheckLease(Transaction& transaction, const Lease& lease) {
  return RunFenced(transaction, lease, "SELECT FROM jobs");
}

}  // namespace cogd::storage
