#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include "server/cache/course_view.h"
#include "server/monitoring/gauges.h"
#include "storage/courses/courses.h"
#include "storage/postgres/database.h"

namespace cogd {

// Keeps the most recently used views. Nothing is ever invalidated, since the course's row says
// whether a view is current. A `pinned_version` of 0 means the active model. Thread-safe.
class ModelCache {
 public:
  using View = std::shared_ptr<const CourseView>;

  // The view that was loaded last is kept even if it is larger than `max_bytes`.
  explicit ModelCache(int64_t max_bytes) : max_bytes_(max_bytes) {}

  // Returns a view whose concepts and labels are at least as new as `course`. A pinned model is
  // never replaced by another, even if it is damaged.
  absl::StatusOr<View> Get(storage::Database& database, const storage::Course& course,
                           int64_t pinned_version);
  // Null if Get would wait or fail.
  View Peek(const storage::Course& course, int64_t pinned_version);
  // Returns the course's row and view as they were last used, for when the row cannot be read.
  std::optional<std::pair<storage::Course, View>> Recall(std::string_view course_id,
                                                         int64_t pinned_version);

  void Forget(std::string_view course_id);
  void Report(Gauges& gauges);

 private:
  using Key = std::pair<int64_t, int64_t>;  // Course and version.
  struct Entry {
    // Makes concurrent requests share one load, without holding up other models.
    std::shared_ptr<std::timed_mutex> loading = std::make_shared<std::timed_mutex>();
    View view;
    int64_t bytes = 0;
    storage::Course course;
    absl::Time used_at;
    absl::Time use_noted_at;  // When the database was last told that a call had pinned it.
  };

  void NoteUse(storage::Database& database, const Key& key);
  Entry Use(const Key& key, const storage::Course& course);
  absl::StatusOr<View> Load(storage::Database& database, const Key& key,
                            const storage::Course& course);
  void Keep(const Key& key, const storage::Course& course, const View& view);

  const int64_t max_bytes_;
  absl::Mutex mutex_;
  std::map<Key, Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace cogd
