#include "server/worker/worker.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <absl/log/log.h>
#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "server/monitoring/log.h"
#include "server/worker/heartbeat.h"
#include "server/worker/job.h"
#include "storage/deletion.h"
#include "storage/jobs.h"

namespace cogd {
namespace {

constexpr double kMaxBackOffGrowth = 60;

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

}  // namespace

Worker::Worker(std::string database_url, WorkerOptions options, Metrics& metrics)
    : database_(std::move(database_url), /*max_connections=*/2),
      options_(std::move(options)),
      metrics_(&metrics),
      thread_(&Worker::Run, this) {}

Worker::~Worker() {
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
}

absl::Status Worker::CheckRunning() const {
  return stopping_.HasBeenNotified() ? absl::CancelledError("its worker was stopped")
                                     : absl::OkStatus();
}

absl::Status Worker::Step() {
  storage::Database database = database_.With([this] { return CheckRunning(); });
  ABSL_RETURN_IF_ERROR(storage::QueueDueJobs(database));
  ABSL_ASSIGN_OR_RETURN(const std::optional<storage::Lease> lease,
                        storage::ClaimJob(database, options_.lease_time));
  if (!lease) return storage::WaitForJob(database, options_.poll_interval);
  Attempt(*lease);
  // If this fails, the rest is deleted after the next job.
  storage::ApplyRetention(database, lease->course_id).IgnoreError();
  return absl::OkStatus();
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
    storage::HandBackJob(database_, lease, CheckRunning().ok() ? back_off : absl::ZeroDuration(),
                         cause)
        .IgnoreError();
  } else {
    log(kError, "job failed", cause);
    metrics_->CountJob("failed");
    storage::FailJob(database_, lease, cause).IgnoreError();
  }
}

absl::StatusOr<GateResult> Worker::Hold(const storage::Lease& lease) try {
  if (lease.attempt > options_.max_attempts) {
    return absl::InternalError(absl::StrCat("the job was interrupted ", options_.max_attempts,
                                            " times", lease.last_cause.empty() ? "" : ": ",
                                            lease.last_cause));
  }
  Heartbeat heartbeat(database_, lease, options_.lease_time);
  std::atomic<int64_t> erasures_read = INT64_MAX;
  storage::Database database = database_.With([&, end = absl::Now() + options_.time_limit] {
    if (heartbeat.is_lease_lost())
      return absl::AbortedError("it was cancelled, or its lease ran out");
    if (heartbeat.erasure_count() > erasures_read) return absl::FailedPreconditionError("erased");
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
  const auto run = [&]() -> absl::StatusOr<GateResult> {
    report({.stage = "reading"});
    erasures_read = INT64_MAX;
    ABSL_RETURN_IF_ERROR(database.CheckCancellation());
    ABSL_ASSIGN_OR_RETURN(const storage::TrainingData read,
                          storage::ReadTrainingData(database, lease.course_id));
    erasures_read = read.course.erasure_count;
    return TrainAndPublish(database, lease, read,
                           {.device = options_.device, .max_bytes = options_.memory_limit}, report);
  };
  absl::StatusOr<GateResult> gate_result;
  do {
    gate_result = run();
  } while (absl::IsFailedPrecondition(gate_result.status()));  // A student was erased meanwhile.
  return gate_result;
} catch (const std::exception& error) {
  return absl::InternalError(error.what());
}

}  // namespace cogd
