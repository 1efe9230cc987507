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
#include <absl/time/time.h>

#include "model/model.h"
#include "model/selection/curve_table.h"
#include "storage/catalog.h"
#include "storage/courses.h"
#include "storage/database.h"

namespace cogd {

// One of a course's models under its present concepts and labels. Immutable.
struct CourseView {
  storage::Catalog catalog;
  int64_t model_version = 0;
  std::optional<Model> model;             // Empty until the course is trained.
  CurveTable curves;                      // The model's.
  std::vector<std::string> exercise_ids;  // The trained and the labelled ones, sorted.
};

// Keeps views in memory: of each course, those of the few models that were used last. Nothing is
// ever invalidated, since the course's row says whether a view is current. Thread-safe.
class ModelCache {
 public:
  explicit ModelCache(storage::Database& database) : database_(&database) {}

  // The view of a model, by default the active one, under a catalog at least as new as `course`.
  absl::StatusOr<std::shared_ptr<const CourseView>> Get(const storage::Course& course,
                                                        int64_t pinned_version = 0);

  // Null if Get would wait.
  std::shared_ptr<const CourseView> Peek(const storage::Course& course, int64_t pinned_version);

 private:
  // Its mutex makes concurrent requests share one load, without holding up other models.
  struct Slot {
    absl::Mutex mutex;
    std::optional<Model> trained ABSL_GUARDED_BY(mutex);
    std::shared_ptr<const CourseView> view ABSL_GUARDED_BY(mutex);
  };
  struct Entry {
    int64_t version;
    std::shared_ptr<Slot> slot;
    absl::Time used_at;
  };

  std::shared_ptr<Slot> SlotOf(int64_t course_key, int64_t version);
  absl::Status Load(const storage::Course& course, int64_t version, Slot& slot)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(slot.mutex);
  void Drop(int64_t course_key, int64_t version);
  void DropLeastUsed(int64_t course_key);

  storage::Database* database_;
  absl::Mutex mutex_;
  std::map<int64_t, std::vector<Entry>> entries_ ABSL_GUARDED_BY(mutex_);  // By course.
};

}  // namespace cogd
