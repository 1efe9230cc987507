#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include "model/model.h"
#include "storage/catalog.h"
#include "storage/courses.h"
#include "storage/database.h"

namespace cogd {

// A course's active model under its present concepts and labels. Immutable.
struct CourseView {
  storage::Catalog catalog;
  int64_t model_version = 0;
  std::optional<Model> model;             // Empty until the course is trained.
  std::vector<std::string> exercise_ids;  // The trained and the labelled ones, sorted.
};

// Keeps each course's view in memory. Nothing is ever invalidated: every request reads the
// course's row anyway, and that says whether the view is current. Thread-safe.
class ModelCache {
 public:
  explicit ModelCache(storage::Database& database) : database_(&database) {}

  // A view that is at least as new as `course`.
  absl::StatusOr<std::shared_ptr<const CourseView>> Get(const storage::Course& course);

 private:
  // Its mutex makes concurrent requests share one load, without holding up other courses.
  struct Slot {
    absl::Mutex mutex;
    int64_t trained_version ABSL_GUARDED_BY(mutex) = 0;
    std::optional<Model> trained ABSL_GUARDED_BY(mutex);
    std::shared_ptr<const CourseView> view ABSL_GUARDED_BY(mutex);
  };

  Slot& SlotOf(int64_t course_key);

  storage::Database* database_;
  absl::Mutex mutex_;
  std::map<int64_t, Slot> slots_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace cogd
