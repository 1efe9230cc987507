#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>
#include <absl/synchronization/notification.h>
#include <absl/time/time.h>

#include "server/cache/live_reader.h"
#include "server/cache/student_cache.h"
#include "server/monitoring/gauges.h"

namespace cogd {

// The live readers of the most recently used courses, and the students who follow them. A
// background thread keeps the readers up to date, saves their accuracy, and drops those that know
// an erased student. Thread-safe.
//
// Each `view` must be that of the course's active model, and must have a model.
class LiveCourses {
 public:
  // One course may take half of `max_bytes`.
  LiveCourses(const storage::Database& database, int64_t max_bytes, int64_t max_student_bytes);
  ~LiveCourses();

  // Its view may be newer than `view`. It makes no query, so the reader may be behind.
  std::shared_ptr<LiveReader> ReaderOf(const storage::Course& course,
                                       const std::shared_ptr<const CourseView>& view);

  StudentCache& students() { return students_; }

  void Forget(std::string_view course_id);
  void Report(Gauges& gauges);

 private:
  using Key = std::pair<int64_t, int64_t>;  // Course and version.
  struct Entry {
    std::shared_ptr<LiveReader> reader;
    absl::Time used_at;
    storage::LiveFigures saved;
  };

  std::vector<std::pair<Key, Entry>> MostRecentFirst();
  void Drop(const Key& key, const LiveReader& reader);

  // Returns whether any reader is still behind.
  bool Follow();
  void SaveFigures();
  void Evict();

  const int64_t max_bytes_;
  StudentCache students_;
  absl::Notification stopping_;
  storage::Database database_;
  std::map<int64_t, int64_t> changes_seen_;  // By course, at the follower's last look.
  absl::Mutex mutex_;
  std::map<Key, Entry> entries_ ABSL_GUARDED_BY(mutex_);
  std::thread follower_;
};

}  // namespace cogd
