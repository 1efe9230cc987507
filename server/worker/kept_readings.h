#pragma once

#include <cstdint>
#include <list>
#include <optional>

#include <absl/base/thread_annotations.h>
#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>

#include "server/monitoring/gauges.h"
#include "storage/postgres/database.h"
#include "storage/training/training_data.h"

namespace cogd {

// The responses that a worker's last jobs have read, so that a course's next job reads only the
// students who have answered since. Thread-safe.
class KeptReadings {
 public:
  explicit KeptReadings(int64_t max_bytes) : max_bytes_(max_bytes) {}

  // Drops the oldest readings to make room. One that is too large by itself is not kept.
  void Keep(storage::TrainingData read);
  std::optional<storage::TrainingData> Take(int64_t course_key);
  // Drops those that no job can build on, such as any with a student who has been erased.
  absl::Status DropOutdated(storage::Database& database);
  void Report(Gauges& gauges);

 private:
  struct Reading {
    storage::TrainingData read;
    int64_t bytes;
  };

  const int64_t max_bytes_;
  absl::Mutex mutex_;
  std::list<Reading> readings_ ABSL_GUARDED_BY(mutex_);  // Newest first.
};

}  // namespace cogd
