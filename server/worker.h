#pragma once

#include <string>
#include <thread>

#include <absl/functional/function_ref.h>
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
  // Does the job, and keeps its lease alive meanwhile.
  absl::Status Hold(const storage::Lease& lease);
  using KeepGoing = absl::FunctionRef<bool(const std::string& stage, double done)>;
  absl::Status TrainAndPublish(const storage::Lease& lease, KeepGoing keep_going);

  storage::Database database_;  // Its own pool, so that busy RPCs cannot starve the heartbeat.
  WorkerOptions options_;
  Metrics* metrics_;
  absl::Notification stopping_;
  std::thread thread_;
};

}  // namespace cogd
