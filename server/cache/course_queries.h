#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include "storage/courses/courses.h"
#include "storage/postgres/database.h"

namespace cogd {

// Reads courses' rows. Calls that arrive during a query for their course share the next one, so
// each still gets a row that was read after it arrived. Thread-safe.
class CourseQueries {
 public:
  absl::StatusOr<storage::Course> Read(storage::Database& database, const std::string& id);

 private:
  struct Queries {
    int callers = 0;
    int64_t started = 0;
    int64_t finished = 0;
    std::optional<storage::Course> last;  // Empty if the last one failed.
  };

  absl::Mutex mutex_;
  std::map<std::string, Queries> by_course_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace cogd
