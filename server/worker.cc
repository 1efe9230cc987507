#include "server/worker.h"

#include <sched.h>

#include <cmath>
#include <future>
#include <optional>
#include <utility>
#include <vector>

#include <absl/log/log.h>
#include <absl/status/status_macros.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/synchronization/mutex.h>

#include "model/diagnosis.h"
#include "model/model_bytes.h"
#include "server/errors.h"
#include "server/trainer.h"
#include "storage/jobs.h"
#include "storage/models.h"
#include "storage/responses.h"

namespace cogd {
namespace {

constexpr absl::Duration kProgressInterval = absl::Milliseconds(200);
constexpr int kRenewalsPerLease = 5;
constexpr double kTrainingShare = 0.9;  // Of a job's progress; the rest is publishing.

// Keeps a lease alive and writes the job's progress, whatever the worker's own thread waits for.
class Heartbeat {
 public:
  Heartbeat(storage::Database& database, storage::Lease lease, absl::Duration lease_time)
      : thread_(&Heartbeat::Run, this, std::ref(database), std::move(lease), lease_time) {}

  ~Heartbeat() {
    stopping_.Notify();
    thread_.join();
  }

  // Returns false once the lease is lost.
  bool Report(storage::JobProgress progress) {
    const absl::MutexLock lock(mutex_);
    progress_ = std::move(progress);
    return !lost_.HasBeenNotified();
  }

 private:
  storage::JobProgress Latest() {
    const absl::MutexLock lock(mutex_);
    return progress_;
  }

  void Run(storage::Database& database, const storage::Lease& lease, absl::Duration lease_time) {
    storage::JobProgress written;
    absl::Duration since_renewal;
    while (!stopping_.WaitForNotificationWithTimeout(kProgressInterval)) {
      since_renewal += kProgressInterval;
      const storage::JobProgress latest = Latest();
      if (latest == written && since_renewal < lease_time / kRenewalsPerLease) continue;
      const absl::Status renewal = storage::RenewLease(database, lease, lease_time, latest);
      if (absl::IsAborted(renewal)) {
        lost_.Notify();
        return;
      }
      if (renewal.ok()) {
        written = latest;
        since_renewal = absl::ZeroDuration();
      }
    }
  }

  absl::Mutex mutex_;
  storage::JobProgress progress_ ABSL_GUARDED_BY(mutex_) = {.stage = "reading"};
  absl::Notification lost_;
  absl::Notification stopping_;
  std::thread thread_;
};

// Runs `work`, and any process that it starts, on the time that calls leave over. It takes a thread
// of its own, because a thread cannot get its priority back.
absl::Status WithIdleTime(absl::FunctionRef<absl::Status()> work) {
  return std::async(std::launch::async,
                    [work] {
                      const sched_param no_priority{};
                      sched_setscheduler(0, SCHED_IDLE, &no_priority);
                      return work();
                    })
      .get();
}

// The job is not at fault, so it should be tried again.
bool IsInterruption(const absl::Status& status) {
  return absl::IsCancelled(status) || absl::IsAborted(status) || absl::IsUnavailable(status);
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
    if (const absl::Status status = Step(); !status.ok()) {
      LOG_EVERY_N_SEC(WARNING, 30) << "the worker cannot look for jobs: " << status.message();
      stopping_.WaitForNotificationWithTimeout(options_.poll_interval);
    }
  }
}

absl::Status Worker::Step() {
  ABSL_RETURN_IF_ERROR(storage::QueueDueJobs(database_));
  ABSL_ASSIGN_OR_RETURN(const std::optional<storage::Lease> lease,
                        storage::ClaimJob(database_, options_.lease_time));
  if (!lease) return storage::WaitForJob(database_, options_.poll_interval);
  Attempt(*lease);
  return absl::OkStatus();
}

void Worker::Attempt(const storage::Lease& lease) {
  const std::string job = absl::StrCat("job ", lease.job_id, " of course \"",
                                       absl::Utf8SafeCEscape(lease.course_id), "\"");
  LOG(INFO) << job << " starts, attempt " << lease.attempt;
  const absl::Status status = Hold(lease);
  // If either write below fails, the lease runs out and the job is taken again.
  if (status.ok()) {
    LOG(INFO) << job << " succeeded";
    metrics_->CountJob("succeeded");
  } else if (IsInterruption(status) || stopping_.HasBeenNotified()) {
    LOG(WARNING) << job << " was interrupted: " << status.message();
    metrics_->CountJob("interrupted");
    storage::RenewLease(database_, lease, absl::ZeroDuration(), {.stage = "interrupted"})
        .IgnoreError();
  } else {
    LOG(ERROR) << job << " failed: " << status.message();
    metrics_->CountJob("failed");
    storage::FailJob(database_, lease, status.message()).IgnoreError();
  }
}

absl::Status Worker::Hold(const storage::Lease& lease) {
  if (lease.attempt > options_.max_attempts) {
    return absl::InternalError(
        absl::StrCat("the job was interrupted ", options_.max_attempts, " times"));
  }
  Heartbeat heartbeat(database_, lease, options_.lease_time);
  const auto keep_going = [&](const std::string& stage, double done) {
    return heartbeat.Report({stage, done}) && !stopping_.HasBeenNotified();
  };
  return WithIdleTime([&] { return TrainAndPublish(lease, keep_going); });
}

absl::Status Worker::TrainAndPublish(const storage::Lease& lease, KeepGoing keep_going) {
  ABSL_ASSIGN_OR_RETURN(const storage::TrainingData read,
                        storage::ReadTrainingData(database_, lease.course_id));
  const storage::CourseSettings& settings = read.course.settings;
  ABSL_ASSIGN_OR_RETURN(
      const std::string bytes,
      RunTrainer(read.data, {}, {.device = options_.device, .seed = settings.seed},
                 [&](const storage::JobProgress& progress) {
                   return keep_going(progress.stage, kTrainingShare * progress.done);
                 }));
  ABSL_ASSIGN_OR_RETURN(const Model model,
                        Catching(absl::StatusCode::kInternal, [&] { return DecodeModel(bytes); }));

  const auto diagnose = [&](int student) -> absl::StatusOr<std::vector<Proficiency>> {
    const double share = static_cast<double>(student) / read.data.students.size();
    if (!keep_going("publishing", std::lerp(kTrainingShare, 1, share))) {
      return absl::CancelledError("publishing was stopped");
    }
    return Diagnose(model, Observe(model, read.data.scores.Row(student)),
                    settings.mastery_threshold);
  };
  return storage::PublishModel(database_, lease, read, bytes, diagnose).status();
}

}  // namespace cogd
