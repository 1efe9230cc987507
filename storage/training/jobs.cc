#include "storage/training/jobs.h"

#include <absl/strings/str_cat.h>

#include "storage/cluster/all_courses.h"
#include "storage/courses/course_row.h"
#include "storage/postgres/locks.h"

namespace cogd::storage {
namespace {

constexpr std::string_view kSelectJobs = R"sql(
    SELECT job_id, state, is_automatic, attempt, stage, progress, failure, model_version,
           retry_cause,
           unix_micros(created_at) AS created_at, unix_micros(started_at) AS started_at,
           unix_micros(ended_at) AS ended_at
    FROM jobs WHERE course_key = $1 )sql";

// Conditions on a row of courses.
constexpr std::string_view kHasConcepts = R"sql(
    ((SELECT true FROM concepts WHERE course_key = courses.course_key AND course_key {wanted}
      LIMIT 1) IS NOT NULL))sql";
constexpr std::string_view kHasResponsesOrRecords = R"sql(
    (response_count > 0
     OR (SELECT true FROM exercises WHERE course_key = courses.course_key AND course_key {wanted}
         LIMIT 1) IS NOT NULL))sql";

std::string OfOneCourse(std::string_view sql) {
  return absl::StrReplaceAll(sql, {{"{wanted}", "= $1"}});
}

// A young course is also due whenever its responses have doubled, since a model of so few is soon
// out of date. An erasure makes it due because the active model rests on the student's answers.
std::string IsDue() {
  return absl::StrCat(R"sql(
      retrain_automatically
      AND (catalog_revision > claimed_catalog_revision
           OR erasure_count > claimed_erasure_count AND claimed_response_changes > 0
           OR response_changes - claimed_response_changes >= min_new_responses
           OR claimed_response_changes > 0
              AND response_changes >= 2 * claimed_response_changes) AND)sql",
                      kHasResponsesOrRecords, " AND", kHasConcepts);
}

// A course that is never quiet must still be trained, hence the second condition.
constexpr std::string_view kHasWaitedEnough = R"sql(
    (unix_micros(clock_timestamp()) - unix_micros(changed_at) >= debounce_micros
     OR unix_micros(clock_timestamp()) - unix_micros(training_due_since) >= 10 * debounce_micros))sql";

JobState ToState(std::string_view name) {
  if (name == "waiting") return JobState::kWaiting;
  if (name == "running") return JobState::kRunning;
  if (name == "cancelled") return JobState::kCancelled;
  if (name == "rejected") return JobState::kRejected;
  return name == "succeeded" ? JobState::kSucceeded : JobState::kFailed;
}

Job ToJob(pqxx::row_ref row) {
  return {.id = row["job_id"].as<int64_t>(),
          .state = ToState(row["state"].view()),
          .is_automatic = row["is_automatic"].as<bool>(),
          .attempt = row["attempt"].as<int>(),
          .stage = row["stage"].as<std::string>(),
          .progress = row["progress"].as<double>(),
          .failure = row["failure"].as<std::string>(),
          .model_version = row["model_version"].as<int64_t>(),
          .created_at = ToTime(row["created_at"]),
          .started_at = ToTimeIfAny(row["started_at"]),
          .ended_at = ToTimeIfAny(row["ended_at"]),
          .retry_cause = row["retry_cause"].as<std::string>()};
}

// The caller holds the course's lock, so no other transaction can add a job. Returns ABORTED if it
// is too late for the waiting job to set a new scale.
absl::StatusOr<Job> EnsureWaitingJob(Transaction& transaction, int64_t course_key,
                                     bool is_automatic, JobWishes wishes) {
  const std::string select_waiting = absl::StrCat(kSelectJobs, "AND state = 'waiting'");
  const pqxx::result waiting = Run(transaction, select_waiting, course_key);
  if (waiting.empty()) {
    const pqxx::result id = Run(transaction, R"sql(
        UPDATE courses SET last_job_id = last_job_id + 1 WHERE course_key = $1
        RETURNING last_job_id)sql",
                                course_key);
    Run(transaction, R"sql(
        INSERT INTO jobs (course_key, job_id, is_automatic, may_start_warm, sets_new_scale)
        VALUES ($1, $2, $3, $4, $5))sql",
        course_key, id[0][0].view(), is_automatic, wishes.may_start_warm, wishes.sets_new_scale);
    transaction.notify(kJobChannel);
    return ToJob(Run(transaction, select_waiting, course_key).one_row_ref());
  }
  if (wishes.may_start_warm && !wishes.sets_new_scale) return ToJob(waiting.one_row_ref());
  // A worker that is taking this job has its row and waits for the course's, so it is skipped.
  const pqxx::result changed = Run(transaction, R"sql(
      UPDATE jobs SET may_start_warm = may_start_warm AND $2, sets_new_scale = sets_new_scale OR $3
      WHERE course_key = $1 AND job_id = (
          SELECT job_id FROM jobs WHERE course_key = $1 AND state = 'waiting'
          FOR UPDATE SKIP LOCKED))sql",
                                   course_key, wishes.may_start_warm, wishes.sets_new_scale);
  if (changed.affected_rows() == 0 && wishes.sets_new_scale) {
    return absl::AbortedError("a worker is taking the waiting job");
  }
  return ToJob(waiting.one_row_ref());
}

// Skips a course that is being deleted, which can take long.
absl::Status QueueIfStillDue(Database& database, int64_t course_key) {
  const std::string sql =
      OfOneCourse(absl::StrCat("SELECT", kHasWaitedEnough, R"sql( IS TRUE FROM courses
      WHERE course_key = $1
        AND (SELECT true FROM courses WHERE course_key = $1 FOR KEY SHARE SKIP LOCKED) AND)sql",
                               IsDue(), " FOR NO KEY UPDATE"));
  return Transact<Writing>(database, [&](Transaction& transaction) {
    PinCourse(transaction, course_key);
    const pqxx::result due = Run(transaction, sql, course_key);
    if (due.empty()) return absl::OkStatus();
    Run(transaction, R"sql(
        UPDATE courses SET training_due_since = statement_timestamp()
        WHERE course_key = $1 AND training_due_since IS NULL)sql",
        course_key);
    if (!due.one_field().as<bool>()) return absl::OkStatus();
    return EnsureWaitingJob(transaction, course_key, /*is_automatic=*/true,
                            {.may_start_warm = true})
        .status();
  });
}

}  // namespace

absl::StatusOr<Job> QueueJob(Database& database, std::string_view course_id, JobWishes wishes) {
  return TransactWithRetries(database, [&](Transaction& transaction) -> absl::StatusOr<Job> {
    ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
    const auto [has_data, has_concepts] =
        Run(transaction,
            OfOneCourse(absl::StrCat("SELECT", kHasResponsesOrRecords, ",", kHasConcepts,
                                     " FROM courses WHERE course_key = $1")),
            course.key)
            .one_row()
            .as<bool, bool>();
    if (!has_data || !has_concepts) {
      return absl::FailedPreconditionError(absl::StrCat(
          "nothing to train on: course \"", course_id, "\" has no ",
          !has_data ? "responses; send some with RecordResponses or `cogd import --responses`, or "
                      "send the exercises' texts with UpdateExercises or `cogd import --exercises`"
                    : "concepts; send them with UpdateConceptTree or `cogd import --concepts`"));
    }
    return EnsureWaitingJob(transaction, course.key, /*is_automatic=*/false, wishes);
  });
}

absl::Status QueueDueJobs(Database& database) {
  // This query takes no locks, so it never delays a writer.
  const std::string sql =
      absl::StrCat("SELECT course_key FROM courses WHERE course_key {wanted} AND", IsDue(),
                   " AND (training_due_since IS NULL OR", kHasWaitedEnough, R"sql()
      AND (SELECT count(*) FROM jobs WHERE course_key = courses.course_key AND course_key {wanted}
             AND state = 'waiting') = 0)sql");
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> keys,
      SelectOfAllCourses(database, +[](pqxx::row_ref row) { return row[0].as<int64_t>(); }, sql));
  for (const int64_t key : keys) ABSL_RETURN_IF_ERROR(QueueIfStillDue(database, key));
  return absl::OkStatus();
}

void CountAsTrainedOn(Transaction& transaction, int64_t course_key) {
  Run(transaction, R"sql(
      UPDATE courses
      SET claimed_response_changes = response_changes, claimed_erasure_count = erasure_count,
          claimed_catalog_revision = catalog_revision, training_due_since = NULL
      WHERE course_key = $1)sql",
      course_key);
}

absl::StatusOr<Job> CancelJob(Database& database, int64_t course_key, int64_t job_id) {
  ABSL_RETURN_IF_ERROR(Transact<Writing>(database, [&](Transaction& transaction) {
    PinCourse(transaction, course_key);
    const pqxx::result cancelled = Run(transaction, R"sql(
        UPDATE jobs SET state = 'cancelled', stage = '', failure = '', ended_at = now()
        WHERE course_key = $1 AND job_id = $2 AND ended_at IS NULL)sql",
                                       course_key, job_id);
    // Otherwise the retraining policy would queue the job again.
    if (cancelled.affected_rows() > 0) CountAsTrainedOn(transaction, course_key);
    return absl::OkStatus();
  }));
  ABSL_ASSIGN_OR_RETURN(Job job, GetJob(database, course_key, job_id));
  if (job.state == JobState::kCancelled) return job;
  return absl::FailedPreconditionError(absl::StrCat("job ", job_id, " has ended already"));
}

absl::StatusOr<Job> GetJob(Database& database, int64_t course_key, int64_t job_id) {
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<Job> jobs,
      SelectAll(database, ToJob, absl::StrCat(kSelectJobs, "AND job_id = $2"), course_key, job_id));
  if (jobs.empty()) return absl::NotFoundError(absl::StrCat("the course has no job ", job_id));
  return jobs.front();
}

absl::StatusOr<std::vector<Job>> ListJobs(Database& database, int64_t course_key, int64_t before_id,
                                          int limit) {
  return SelectAll(database, ToJob,
                   absl::StrCat(kSelectJobs, "AND job_id < $2 ORDER BY job_id DESC LIMIT $3"),
                   course_key, before_id, limit);
}

}  // namespace cogd::storage
