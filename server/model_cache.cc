#include "server/model_cache.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/time/clock.h>

#include "model/model_bytes.h"
#include "model/relabel.h"
#include "server/errors.h"
#include "storage/models.h"

namespace cogd {
namespace {

// Older models are kept for the tests that have pinned them.
constexpr size_t kMaxModelsPerCourse = 8;
constexpr absl::Duration kMaxIdleTime = absl::Minutes(10);

CourseView MakeView(storage::Catalog catalog, int64_t version,
                    const std::optional<Model>& trained) {
  CourseView view{.catalog = std::move(catalog), .model_version = version};
  if (trained) {
    view.model = Relabel(*trained, view.catalog.tree, view.catalog.labels);
    view.curves = CurveTable(*view.model);
    view.exercise_ids = view.model->exercise_ids.ids();
    std::ranges::sort(view.exercise_ids);
  } else {
    const auto labelled = std::views::keys(view.catalog.labels);
    view.exercise_ids.assign(labelled.begin(), labelled.end());
  }
  return view;
}

int64_t VersionFor(const storage::Course& course, int64_t pinned_version) {
  return pinned_version != 0 ? pinned_version : course.active_model_version;
}

bool IsCurrent(const CourseView* view, const storage::Course& course) {
  return view != nullptr && view->catalog.revision >= course.catalog_revision;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const CourseView>> ModelCache::Get(const storage::Course& course,
                                                                  int64_t pinned_version) {
  const int64_t version = VersionFor(course, pinned_version);
  const std::shared_ptr<Slot> slot = SlotOf(course.key, version);
  const absl::MutexLock lock(slot->mutex);
  if (IsCurrent(slot->view.get(), course)) return slot->view;
  if (absl::Status status = Load(course, version, *slot); !status.ok()) {
    if (slot->view == nullptr) Drop(course.key, version);
    return status;
  }
  DropLeastUsed(course.key);
  return slot->view;
}

std::shared_ptr<const CourseView> ModelCache::Peek(const storage::Course& course,
                                                   int64_t pinned_version) {
  const std::shared_ptr<Slot> slot = SlotOf(course.key, VersionFor(course, pinned_version));
  if (!slot->mutex.try_lock()) return nullptr;
  const std::shared_ptr<const CourseView> view = slot->view;
  slot->mutex.unlock();
  return IsCurrent(view.get(), course) ? view : nullptr;
}

std::shared_ptr<ModelCache::Slot> ModelCache::SlotOf(int64_t course_key, int64_t version) {
  const absl::MutexLock lock(mutex_);
  std::vector<Entry>& entries = entries_[course_key];
  const auto found = std::ranges::find(entries, version, &Entry::version);
  Entry& entry =
      found != entries.end() ? *found : entries.emplace_back(version, std::make_shared<Slot>());
  entry.used_at = absl::Now();
  return entry.slot;
}

absl::Status ModelCache::Load(const storage::Course& course, int64_t version, Slot& slot) {
  if (version != 0 && !slot.trained) {
    ABSL_ASSIGN_OR_RETURN(const std::string bytes,
                          storage::ReadModelBytes(*database_, course.key, version));
    ABSL_ASSIGN_OR_RETURN(
        slot.trained, Catching(absl::StatusCode::kDataLoss, [&] { return DecodeModel(bytes); }));
  }
  ABSL_ASSIGN_OR_RETURN(storage::Catalog catalog, storage::ReadCatalog(*database_, course.id));
  slot.view =
      std::make_shared<const CourseView>(MakeView(std::move(catalog), version, slot.trained));
  return absl::OkStatus();
}

void ModelCache::Drop(int64_t course_key, int64_t version) {
  const absl::MutexLock lock(mutex_);
  std::erase_if(entries_[course_key], [&](const Entry& each) { return each.version == version; });
}

void ModelCache::DropLeastUsed(int64_t course_key) {
  std::vector<Entry> dropped;  // Freed after the lock, which every request takes.
  const absl::MutexLock lock(mutex_);
  std::vector<Entry>& entries = entries_[course_key];
  std::ranges::sort(entries, std::greater(), &Entry::used_at);
  while (entries.size() > kMaxModelsPerCourse ||
         (entries.size() > 1 && absl::Now() - entries.back().used_at > kMaxIdleTime)) {
    dropped.push_back(std::move(entries.back()));
    entries.pop_back();
  }
}

}  // namespace cogd
