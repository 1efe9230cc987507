#include "storage/training/job_queue.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "storage/cluster/all_courses.h"
#include "storage/courses/course_row.h"
#include "storage/postgres/locks.h"
#include "storage/training/jobs.h"

namespace cogd::storage {
namespace {

// `statement` lacks its WHERE clause, and numbers its own parameters from $4.
template <typename... Values>
absl::Status RunFenced(Transaction& transaction, const Lease& lease, std::string_view statement,
                       const Values&... values) {
  const std::string sql = absl::StrCat(statement, R"sql(
      WHERE course_key = $1 AND job_id = $2 AND attempt = $3
        AND state = 'running' AND lease_expires_at > statement_timestamp())sql");
  if (Run(transaction, sql, lease.course_key, lease.job_id, lease.attempt, values...)
          .affected_rows() == 0) {
    return absl::AbortedError("the job's lease has run out, or it was cancelled");
  }
  return absl::OkStatus();
}

// A condition on a row of jobs.
constexpr std::string_view kIsFreeToTake = R"sql(
    (state = 'running' AND lease_expires_at <= statement_timestamp()
     OR state = 'waiting' AND (
            SELECT count(*) FROM jobs other
            WHERE other.course_key = jobs.course_key AND other.course_key {wanted}
              AND other.state = 'running') = 0))sql";

// Completes `lease`, unless another worker has been quicker.
bool TryToTake(Transaction& transaction, Lease& lease, absl::Duration lease_time) {
  PinCourse(transaction, lease.course_key);
  const pqxx::result taken =
      Run(transaction,
          absl::StrCat(R"sql(
      UPDATE jobs
      SET state = 'running', attempt = attempt + 1, stage = 'starting', progress = 0,
          retry_cause = CASE WHEN attempt = 0 THEN ''
                             WHEN stage = 'interrupted' AND failure <> '' THEN failure
                             ELSE 'its worker stopped' END,
          started_at = now(), lease_expires_at = statement_timestamp() + make_interval(secs => $3)
      WHERE course_key = $1 AND job_id = (
          SELECT job_id FROM jobs WHERE course_key = $1 AND job_id = $2 AND)sql",
                       absl::StrReplaceAll(kIsFreeToTake, {{"{wanted}", "= $1"}}), R"sql(
          FOR UPDATE SKIP LOCKED)
      RETURNING attempt, failure, may_start_warm, sets_new_scale)sql"),
          lease.course_key, lease.job_id, absl::ToDoubleSeconds(lease_time));
  if (taken.empty()) return false;
  std::tie(lease.attempt, lease.last_cause, lease.may_start_warm, lease.sets_new_scale) =
      taken[0].as<int, std::string, bool, bool>();
  CountAsTrainedOn(transaction, lease.course_key);
  return true;
}

}  // namespace

absl::StatusOr<std::optional<Lease>> ClaimJob(Database& database, absl::Duration lease_time,
                                              int64_t max_size) {
  // An exercise's record, with its text, counts as twenty responses. Other workers may take the
  // first few jobs meanwhile.
  const std::string sql =
      absl::StrCat(R"sql(
      SELECT * FROM (
          SELECT course_key, course_id, job_id, 1 + response_count + 20 * (
                     SELECT count(*) FROM exercises
                     WHERE course_key = jobs.course_key AND course_key {wanted}) AS size,
                 jobs.created_at
          FROM jobs JOIN courses USING (course_key)
          WHERE jobs.course_key {wanted} AND courses.course_key {wanted} AND)sql",
                   kIsFreeToTake, ") free WHERE size <= $1 ORDER BY created_at LIMIT 16");
  const auto convert = +[](pqxx::row_ref row) {
    return Lease{.course_key = row[0].as<int64_t>(),
                 .course_id = row[1].as<std::string>(),
                 .job_id = row[2].as<int64_t>(),
                 .size = row[3].as<int64_t>()};
  };
  ABSL_ASSIGN_OR_RETURN(std::vector<Lease> oldest,
                        SelectOfAllCourses(database, convert, sql, max_size));
  for (Lease& lease : oldest) {
    ABSL_ASSIGN_OR_RETURN(const bool is_taken,
                          Transact<Writing>(database, [&](Transaction& transaction) {
                            return absl::StatusOr<bool>(TryToTake(transaction, lease, lease_time));
                          }));
    if (is_taken) return std::move(lease);
  }
  return std::nullopt;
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
        UPDATE jobs SET lease_expires_at = statement_timestamp() + make_interval(secs => $4),
                        stage = $5, progress = $6)sql",
                                   absl::ToDoubleSeconds(lease_time), progress.stage,
                                   progress.done));
    ABSL_ASSIGN_OR_RETURN(const Course course,
                          FindCourse(transaction, lease.course_key, lease.course_id));
    return course.erasure_count;
  });
}

absl::Status HandBackJob(Database& database, const Lease& lease, absl::Duration delay,
                         std::string_view cause) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    return RunFenced(transaction, lease, R"sql(
        UPDATE jobs SET lease_expires_at = statement_timestamp() + make_interval(secs => $4),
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
      UPDATE jobs SET state = CASE WHEN $5 = '' THEN 'succeeded' ELSE 'rejected' END, failure = $5,
                      stage = '', progress = 1, ended_at = statement_timestamp(),
                      model_version = $4)sql",
                   model_version, rejection);
}

absl::Status CheckLease(Transaction& transaction, const Lease& lease) {
  return RunFenced(transaction, lease, "SELECT FROM jobs");
}

}  // namespace cogd::storage
