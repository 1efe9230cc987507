#include "server/model_cache.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <absl/status/status_macros.h>

#include "model/model_bytes.h"
#include "model/relabel.h"
#include "server/errors.h"
#include "storage/models.h"

namespace cogd {
namespace {

CourseView MakeView(storage::Catalog catalog, int64_t version,
                    const std::optional<Model>& trained) {
  CourseView view{.catalog = std::move(catalog), .model_version = version};
  if (trained) {
    view.model = Relabel(*trained, view.catalog.tree, view.catalog.labels);
    view.exercise_ids = view.model->exercise_ids.ids();
    std::ranges::sort(view.exercise_ids);
  } else {
    const auto labelled = std::views::keys(view.catalog.labels);
    view.exercise_ids.assign(labelled.begin(), labelled.end());
  }
  return view;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const CourseView>> ModelCache::Get(const storage::Course& course) {
  Slot& slot = SlotOf(course.key);
  const absl::MutexLock lock(slot.mutex);
  if (slot.view != nullptr && slot.view->model_version >= course.active_model_version &&
      slot.view->catalog.revision >= course.catalog_revision) {
    return slot.view;
  }
  if (slot.trained_version < course.active_model_version) {
    ABSL_ASSIGN_OR_RETURN(
        const std::string bytes,
        storage::ReadModelBytes(*database_, course.key, course.active_model_version));
    ABSL_ASSIGN_OR_RETURN(
        slot.trained, Catching(absl::StatusCode::kDataLoss, [&] { return DecodeModel(bytes); }));
    slot.trained_version = course.active_model_version;
  }
  ABSL_ASSIGN_OR_RETURN(storage::Catalog catalog, storage::ReadCatalog(*database_, course.id));
  slot.view = std::make_shared<const CourseView>(
      MakeView(std::move(catalog), slot.trained_version, slot.trained));
  return slot.view;
}

ModelCache::Slot& ModelCache::SlotOf(int64_t course_key) {
  const absl::MutexLock lock(mutex_);
  return slots_[course_key];
}

}  // namespace cogd
