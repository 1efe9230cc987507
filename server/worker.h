#pragma once

#include <string>
#include <thread>

#include <absl/status/status.h>
#include <absl/synchronization/notification.h>
#include <absl/time/time.h>

#include "server/metrics.h"
#include "storage/database.h"
#include "storage/job_queue.h"

namespace cogd {

struct WorkerOptions {
  std::string device = "auto";
  // How long a dead worker's job waits before another worker takes it.
  absl::Duration lease_time = absl::Seconds(15);
  absl::Duration poll_interval = absl::Milliseconds(500);
  // A job that takes down every worker that touches it must end some time.
  int max_attempts = 10;
};

// Queues the training that is due and does jobs, one at a time, on a thread of its own. It
// outlasts any outage of the database.
class Worker {
 public:
  // `metrics` must outlive this.
  Worker(std::string database_url, WorkerOptions options, Metrics& metrics);
  // Hands back the job at hand, for another worker to take at once.
  ~Worker();

 private:
  void Run();
  absl::Status Step();
  void Attempt(const storage::Lease& lease);
  absl::Status TrainAndPublish(const storage::Lease& lease);

  storage::Database database_;  // Its own pool, so that busy RPCs cannot starve the heartbeat.
  WorkerOptions options_;
  Metrics* metrics_;
  absl::Notification stopping_;
  std::thread thread_;
};

}  // namespace cogd
