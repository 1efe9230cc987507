#pragma once

#include <atomic>
#include <string>
#include <thread>

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include "server/cache/live_courses.h"
#include "server/cache/model_cache.h"
#include "storage/feed/following.h"

namespace cogd {

// Keeps every course's recorded masteries and events up to date, on a thread and a connection of
// its own. Each server has one, and they take turns. It rests four times as long as it works,
// unless a call is waiting for it, and it outlasts any outage of the database.
class Follower {
 public:
  // `models` and `live` must outlive this.
  Follower(const std::string& database_url, ModelCache& models, LiveCourses& live);
  ~Follower();

  // Ends the present rest. Any thread may call it.
  void Hurry();

 private:
  void Run();
  // Takes one turn in each course that has work. Returns whether any has more.
  absl::StatusOr<bool> TakeTurns();
  absl::StatusOr<bool> TakeTurn(const std::string& course_id);
  absl::StatusOr<storage::Findings> Examine(const storage::Turn& turn);

  absl::Time stopped_at_;  // It is set before `is_stopping_`.
  std::atomic<bool> is_stopping_ = false;
  storage::Database pool_;
  storage::Database database_;  // The same, until the follower stops.
  ModelCache* models_;
  LiveCourses* live_;
  absl::Mutex mutex_;
  bool is_hurried_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace cogd
