#include "server/worker/worker.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <absl/log/log.h>
#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "server/monitoring/log.h"
#include "server/worker/encoding.h"
#include "server/worker/heartbeat.h"
#include "server/worker/idle_time.h"
#include "server/worker/job.h"
#include "storage/training/jobs.h"
#include "storage/training/retention.h"

namespace cogd {
namespace {

constexpr double kMaxBackOffGrowth = 60;
constexpr int kMaxJobsAtOnce = 3;
constexpr int kPassingRatio = 10;  // A job passes those that are this many times its size.
constexpr absl::Duration kMaxHandBackTime = absl::Seconds(3);
constexpr absl::Duration kExpiryInterval = absl::Hours(1);
constexpr absl::Duration kReadingCheckInterval = absl::Seconds(2);
constexpr absl::Duration kStarvationWarningInterval = absl::Minutes(1);

// Times each stage of a job, from its first report to that of the next.
class StageClock {
 public:
  explicit StageClock(Metrics& metrics) : metrics_(&metrics) {}
  ~StageClock() { Enter(""); }

  void Enter(const std::string& stage) {
    if (stage == stage_) return;
    if (!stage_.empty()) metrics_->TimeStage(stage_, absl::Now() - start_);
    stage_ = stage;
    start_ = absl::Now();
  }

 private:
  Metrics* metrics_;
  std::string stage_;
  absl::Time start_;
};

// Whether the job was not at fault, and so should be tried again if it still exists.
bool IsInterruption(const absl::Status& status) {
  return absl::IsCancelled(status) || absl::IsAborted(status) || absl::IsUnavailable(status) ||
         absl::IsNotFound(status);
}

std::function<void(Starvation)> StarvationReporter(const storage::Lease& lease, Metrics& metrics) {
  return [&lease, &metrics, warned_at = absl::InfinitePast()](Starvation starvation) mutable {
    metrics.CountStarvation(starvation.seconds);
    if (absl::Now() - warned_at < kStarvationWarningInterval) return;
    warned_at = absl::Now();
    Log(absl::LogSeverity::kWarning,
        "the trainer is starved of processor time; give the worker cores of its own",
        {{"course", lease.course_id},
         {"job_id", lease.job_id},
         {"cores", std::round(1000 * starvation.cores) / 1000}});
  };
}

}  // namespace

// Each job may hold a connection for long. One more serves the heartbeats and the queue.
Worker::Worker(std::string database_url, WorkerOptions options, Metrics& metrics)
    : database_(std::move(database_url), /*max_connections=*/kMaxJobsAtOnce + 1),
      options_(std::move(options)),
      metrics_(&metrics),
      thread_(&Worker::Run, this) {}

void Worker::Stop() {
  if (!thread_.joinable()) return;
  stopping_.Notify();
  thread_.join();
}

void Worker::Run() {
  while (!stopping_.HasBeenNotified()) {
    if (const absl::Status status = Step(); !status.ok() && CheckRunning().ok()) {
      LOG_EVERY_N_SEC(WARNING, 30) << "the worker cannot look for jobs: " << status.message();
      stopping_.WaitForNotificationWithTimeout(options_.poll_interval);
    }
  }
  jobs_.clear();
}

absl::Status Worker::CheckRunning() const {
  return stopping_.HasBeenNotified() ? absl::CancelledError("its worker was stopped")
                                     : absl::OkStatus();
}

// The job then stops waiting if its course's node is down, and goes on if another node is.
storage::Database Worker::DatabaseFor(const storage::Lease& lease) const {
  storage::Database database = database_;
  database.set_course_id(lease.course_id);
  return database;
}

absl::Status Worker::Step() {
  storage::Database database = database_.With([this] { return CheckRunning(); });
  ABSL_RETURN_IF_ERROR(storage::QueueDueJobs(database));
  ABSL_ASSIGN_OR_RETURN(std::optional<storage::Lease> lease,
                        storage::ClaimJob(database, options_.lease_time, MaxSizeToTake()));
  if (lease) Start(*std::move(lease));
  if (absl::Now() >= next_expiry_) {
    next_expiry_ = absl::Now() + kExpiryInterval;
    ABSL_RETURN_IF_ERROR(storage::DeleteExpired(database));
  }
  if (absl::Now() >= next_reading_check_) {
    next_reading_check_ = absl::Now() + kReadingCheckInterval;
    ABSL_RETURN_IF_ERROR(readings_.DropOutdated(database));
  }
  if (jobs_.empty()) return storage::WaitForJob(database, options_.poll_interval);
  AwaitRunningJobs();
  return absl::OkStatus();
}

// The sizes fall, so a stream of small jobs cannot keep a large one waiting for ever.
int64_t Worker::MaxSizeToTake() const {
  if (jobs_.empty()) return INT64_MAX;
  return jobs_.size() < kMaxJobsAtOnce ? jobs_.back().size / kPassingRatio : 0;
}

void Worker::Start(storage::Lease lease) {
  RunningJob& job = jobs_.emplace_back(lease.size);
  job.thread = std::jthread([this, &job, lease = std::move(lease)] {
    Attempt(lease);
    storage::Database database = DatabaseFor(lease).With([this] { return CheckRunning(); });
    // If this fails, the rest is deleted after the next job.
    storage::ApplyRetention(database, lease.course_id).IgnoreError();
    const absl::MutexLock lock(mutex_);
    job.has_ended = true;
  });
}

void Worker::AwaitRunningJobs() {
  const auto has_one_ended = [this] { return std::ranges::any_of(jobs_, &RunningJob::has_ended); };
  const absl::MutexLock lock(mutex_);
  mutex_.AwaitWithTimeout(absl::Condition(&has_one_ended), options_.poll_interval);
  jobs_.remove_if([](const RunningJob& job) { return job.has_ended; });
}

void Worker::Attempt(const storage::Lease& lease) {
  using enum absl::LogSeverity;
  const auto log = [&](absl::LogSeverity level, std::string_view message,
                       std::string_view cause = "") {
    std::vector<LogField> fields = {{"course", lease.course_id}, {"job_id", lease.job_id}};
    if (!cause.empty()) fields.push_back({"error", cause});
    Log(level, message, fields);
  };
  log(kInfo, absl::StrCat("job starts, attempt ", lease.attempt));
  const absl::StatusOr<GateResult> gate_result = Hold(lease);
  const std::string_view cause = gate_result.status().message();
  // If a write below fails, the lease runs out and the job is taken again.
  storage::Database database =
      DatabaseFor(lease).With([this, end = absl::Now() + kMaxHandBackTime] {
        return absl::Now() < end ? absl::OkStatus() : CheckRunning();
      });
  if (gate_result.ok()) {
    const bool has_passed = gate_result->rejection.empty();
    log(has_passed ? kInfo : kWarning, has_passed ? "job succeeded" : "job was rejected",
        gate_result->rejection);
    metrics_->CountJob(has_passed ? "succeeded" : "rejected");
  } else if (IsInterruption(gate_result.status())) {
    log(kWarning, "job was interrupted", cause);
    metrics_->CountJob("interrupted");
    const absl::Duration back_off =
        options_.first_back_off * std::min(std::exp2(lease.attempt - 1), kMaxBackOffGrowth);
    storage::HandBackJob(database, lease, CheckRunning().ok() ? back_off : absl::ZeroDuration(),
                         cause)
        .IgnoreError();
  } else {
    log(kError, "job failed", cause);
    metrics_->CountJob("failed");
    storage::FailJob(database, lease, cause).IgnoreError();
  }
}

absl::StatusOr<GateResult> Worker::Hold(const storage::Lease& lease) try {
  if (lease.attempt > options_.max_attempts) {
    return absl::InternalError(absl::StrCat("the job was interrupted ", options_.max_attempts,
                                            " times", lease.last_cause.empty() ? "" : ": ",
                                            lease.last_cause));
  }
  Heartbeat heartbeat(DatabaseFor(lease), lease, options_.lease_time);
  std::atomic<int64_t> erasures_allowed = INT64_MAX;
  storage::Database database =
      DatabaseFor(lease).With([&, end = absl::Now() + options_.time_limit] {
        if (heartbeat.is_lease_lost())
          return absl::AbortedError("it was cancelled, or its lease ran out");
        if (heartbeat.erasure_count() > erasures_allowed)
          return absl::FailedPreconditionError("erased");
        if (absl::Now() < end) return CheckRunning();
        return absl::DeadlineExceededError(absl::StrCat("the job took more than ",
                                                        absl::FormatDuration(options_.time_limit),
                                                        "; raise --job-time-limit"));
      });
  StageClock clock(*metrics_);
  const auto report = [&](Progress progress) {
    clock.Enter(progress.stage);
    heartbeat.Report(std::move(progress));
  };
  const auto run = [&](bool yields_to_erasures) -> absl::StatusOr<GateResult> {
    report({.stage = "reading"});
    erasures_allowed = INT64_MAX;
    ABSL_RETURN_IF_ERROR(database.CheckCancellation());
    // This read locks no rows, and Postgres sends them no faster than they are taken.
    const auto read_course = [&] {
      return storage::ReadTrainingData(database, lease.course_id, readings_.Take(lease.course_key));
    };
    ABSL_ASSIGN_OR_RETURN(storage::TrainingData read, InIdleTime(read_course).get());
    if (yields_to_erasures) erasures_allowed = read.course.erasure_count;
    TrainerOptions trainer{.device = options_.device,
                           .seed = read.course.settings.seed,
                           .max_bytes = options_.memory_limit,
                           .on_starvation = StarvationReporter(lease, *metrics_)};
    // The encoder gets the first half of the job's progress, if it runs at all.
    double encoded = 0;
    const auto in_encoding = [&](const Progress& own) {
      report({own.stage, encoded = own.done / 2});
    };
    const auto in_training = [&](const Progress& own) {
      report({own.stage, std::lerp(encoded, 1.0, own.done)});
    };
    ABSL_ASSIGN_OR_RETURN(
        const Encodings encodings,
        EncodeForJob(database, lease, read.data, options_.encoder.get(), trainer, in_encoding));
    trainer.encodings = &encodings;
    absl::StatusOr<GateResult> result =
        TrainAndPublish(database, lease, read, trainer, in_training);
    if (result.ok()) readings_.Keep(std::move(read));
    return result;
  };
  absl::StatusOr<GateResult> gate_result = run(/*yields_to_erasures=*/true);
  if (!absl::IsFailedPrecondition(gate_result.status())) return gate_result;
  // It starts over only once, or a course with frequent erasures would never get a model.
  Log(absl::LogSeverity::kInfo, "job starts over, because a student was erased",
      {{"course", lease.course_id}, {"job_id", lease.job_id}});
  return run(/*yields_to_erasures=*/false);
} catch (const std::exception& error) {
  return absl::InternalError(error.what());
}

}  // namespace cogd
