#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include "storage/courses/courses.h"
#include "storage/postgres/database.h"

namespace cogd {

// Remembers trained courses' rows for a tenth of a second, so that a call which names its model
// and brings its own answers needs no query. Thread-safe.
class RecentCourses {
 public:
  absl::StatusOr<storage::Course> Get(storage::Database& database, std::string_view id);

  // Empty if Get would run a query.
  std::optional<storage::Course> Peek(std::string_view id);

  // Makes a committed change to the course show in the very next call.
  void Forget(std::string_view id);

 private:
  struct Entry {
    storage::Course course;
    std::chrono::steady_clock::time_point read_at;
  };

  absl::Mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_ ABSL_GUARDED_BY(mutex_);
  int64_t forget_count_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace cogd
