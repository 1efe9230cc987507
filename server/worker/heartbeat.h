#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>
#include <absl/synchronization/notification.h>
#include <absl/time/time.h>

#include "storage/postgres/database.h"
#include "storage/training/job_queue.h"

namespace cogd {

// Renews a lease and writes the job's progress, even while the worker's own thread is blocked.
// Thread-safe.
class Heartbeat {
 public:
  Heartbeat(storage::Database database, storage::Lease lease, absl::Duration lease_time);
  ~Heartbeat();

  void Report(Progress progress);
  bool is_lease_lost() const { return is_lease_lost_; }
  // The course's erasure count at the last renewal, or 0 before the first.
  int64_t erasure_count() const { return erasure_count_; }

 private:
  Progress Latest();
  void Run(storage::Database database, const storage::Lease& lease, absl::Duration lease_time);

  absl::Mutex mutex_;
  Progress progress_ ABSL_GUARDED_BY(mutex_) = {.stage = "reading"};
  std::atomic<bool> is_lease_lost_ = false;
  std::atomic<int64_t> erasure_count_ = 0;
  absl::Notification stopping_;
  std::thread thread_;
};

}  // namespace cogd
