#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <thread>

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>
#include <absl/synchronization/notification.h>
#include <absl/time/time.h>

#include "encoder/encoder.h"
#include "model/gate/gate.h"
#include "server/monitoring/metrics.h"
#include "server/worker/kept_readings.h"
#include "storage/postgres/database.h"
#include "storage/training/job_queue.h"

namespace cogd {

struct WorkerOptions {
  std::string device = "auto";
  // How long a dead worker's job waits before another worker takes it.
  absl::Duration lease_time = absl::Seconds(15);
  absl::Duration poll_interval = absl::Milliseconds(500);
  // This limit ends a job that crashes every worker that takes it.
  int max_attempts = 10;
  // An interrupted job waits this long. The wait doubles with each interruption, up to 60 times
  // this.
  absl::Duration first_back_off = absl::Seconds(1);
  absl::Duration time_limit = absl::Hours(24);  // For each attempt.
  int64_t memory_limit = 0;                     // The trainer's limit in bytes, or 0 for no limit.
  int64_t cache_bytes = 256 << 20;              // For the responses that it keeps between jobs.
  std::shared_ptr<const Encoder> encoder;       // May be null.
};

// Queues the training that is due and does jobs, on threads of its own. While it does a job, it
// takes only a much smaller one besides, which thus need not wait and adds little memory. It
// outlasts any outage of the database.
class Worker {
 public:
  // `metrics` must outlive this.
  Worker(std::string database_url, WorkerOptions options, Metrics& metrics);
  ~Worker() { Stop(); }

  // Returns its jobs to the queue, so that other workers can take them at once.
  void Stop();
  void Report(Gauges& gauges) { readings_.Report(gauges); }

 private:
  struct RunningJob {
    int64_t size;
    bool has_ended = false;  // Guarded by `mutex_`.
    std::jthread thread;
  };

  void Run();
  storage::Database DatabaseFor(const storage::Lease& lease) const;
  absl::Status Step();
  int64_t MaxSizeToTake() const;
  void Start(storage::Lease lease);
  // Returns when a job has ended or it is time to look at the queue again.
  void AwaitRunningJobs();
  void Attempt(const storage::Lease& lease);
  // Does the job, and keeps its lease alive meanwhile.
  absl::StatusOr<GateResult> Hold(const storage::Lease& lease);
  absl::Status CheckRunning() const;

  storage::Database database_;  // Its own pool, so that busy RPCs cannot starve the heartbeat.
  WorkerOptions options_;
  Metrics* metrics_;
  absl::Time next_expiry_;  // When to delete what has expired.
  KeptReadings readings_{options_.cache_bytes};
  absl::Time next_reading_check_;
  absl::Notification stopping_;
  absl::Mutex mutex_;
  std::list<RunningJob> jobs_;  // For `thread_` alone. Each is smaller than the one before it.
  std::thread thread_;
};

}  // namespace cogd
