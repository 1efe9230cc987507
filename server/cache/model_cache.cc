#include "server/cache/model_cache.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "storage/training/models.h"

namespace cogd {
namespace {

// Limits on a course's older models, which are kept for the tests that have pinned them.
constexpr int kMaxModelsPerCourse = 8;
constexpr absl::Duration kMaxIdleTime = absl::Minutes(10);
constexpr absl::Duration kUseNoteInterval = absl::Hours(1);
constexpr std::chrono::milliseconds kCancellationCheckInterval(20);

int64_t VersionFor(const storage::Course& course, int64_t pinned_version) {
  return pinned_version != 0 ? pinned_version : course.active_model_version;
}

bool IsCurrent(const ModelCache::View& view, const storage::Course& course) {
  return view != nullptr && view->postgres_run == course.postgres_run &&
         view->catalog.revision >= course.catalog_revision;
}

bool Honours(const ModelCache::View& view, int64_t pinned_version) {
  return view != nullptr && (pinned_version == 0 || view->model_version == pinned_version);
}

}  // namespace

absl::StatusOr<ModelCache::View> ModelCache::Get(storage::Database& database,
                                                 const storage::Course& course,
                                                 int64_t pinned_version) {
  if (View ready = Peek(course, pinned_version)) return ready;
  ABSL_ASSIGN_OR_RETURN(View view,
                        Load(database, {course.key, VersionFor(course, pinned_version)}, course));
  if (!Honours(view, pinned_version)) {
    return absl::DataLossError(absl::StrCat("model ", pinned_version, " is damaged"));
  }
  if (pinned_version != 0) NoteUse(database, {course.key, pinned_version});
  return view;
}

void ModelCache::NoteUse(storage::Database& database, const Key& key) {
  {
    const absl::MutexLock lock(mutex_);
    if (const auto found = entries_.find(key); found != entries_.end()) {
      if (absl::Now() - found->second.use_noted_at < kUseNoteInterval) return;
      found->second.use_noted_at = absl::Now();
    }
  }
  // A read-only database deletes no models either.
  storage::NoteModelUse(database, key.first, key.second).IgnoreError();
}

ModelCache::View ModelCache::Peek(const storage::Course& course, int64_t pinned_version) {
  const absl::MutexLock lock(mutex_);
  const auto found = entries_.find({course.key, VersionFor(course, pinned_version)});
  if (found == entries_.end()) return nullptr;
  Entry& entry = found->second;
  entry.course = course;
  entry.used_at = absl::Now();
  if (pinned_version != 0 && entry.used_at - entry.use_noted_at >= kUseNoteInterval) return nullptr;
  return IsCurrent(entry.view, course) && Honours(entry.view, pinned_version) ? entry.view
                                                                              : nullptr;
}

std::optional<std::pair<storage::Course, ModelCache::View>> ModelCache::Recall(
    std::string_view course_id, int64_t pinned_version) {
  const absl::MutexLock lock(mutex_);
  const Entry* latest = nullptr;
  for (const auto& [key, entry] : entries_) {
    if (entry.course.id == course_id && key.second == VersionFor(entry.course, pinned_version) &&
        Honours(entry.view, pinned_version) &&
        (latest == nullptr || entry.used_at > latest->used_at)) {
      latest = &entry;
    }
  }
  if (latest == nullptr) return std::nullopt;
  return std::pair(latest->course, latest->view);
}

void ModelCache::Forget(std::string_view course_id) {
  const absl::MutexLock lock(mutex_);
  std::erase_if(entries_, [&](const auto& each) { return each.second.course.id == course_id; });
}

void ModelCache::Report(Gauges& gauges) {
  int64_t bytes = 0;
  std::map<int64_t, std::pair<absl::Time, bool>> latest_is_damaged;  // By course.
  const absl::MutexLock lock(mutex_);
  for (const auto& [key, entry] : entries_) {
    bytes += entry.bytes;
    if (entry.view == nullptr || key.second != entry.course.active_model_version) continue;
    auto& latest = latest_is_damaged[key.first];
    latest = std::max(latest, {entry.used_at, entry.view->model_version != key.second});
  }
  gauges.Add("cogd_model_cache_bytes", "Memory that loaded models take, by estimate.", bytes);
  gauges.Add("cogd_model_cache_limit_bytes", "The most that they may take.", max_bytes_);
  gauges.Add("cogd_damaged_models", "Active models for which an earlier one stands in.",
             std::ranges::count_if(latest_is_damaged,
                                   [](const auto& each) { return each.second.second; }));
}

ModelCache::Entry ModelCache::Use(const Key& key, const storage::Course& course) {
  const absl::MutexLock lock(mutex_);
  Entry& entry = entries_[key];
  entry.course = course;
  entry.used_at = absl::Now();
  return entry;
}

absl::StatusOr<ModelCache::View> ModelCache::Load(storage::Database& database, const Key& key,
                                                  const storage::Course& course) {
  const std::shared_ptr<std::timed_mutex> loading = Use(key, course).loading;
  std::unique_lock one_at_a_time(*loading, std::defer_lock);
  while (!one_at_a_time.try_lock_for(kCancellationCheckInterval)) {
    ABSL_RETURN_IF_ERROR(database.CheckCancellation());
  }
  View earlier = Use(key, course).view;
  if (IsCurrent(earlier, course)) return earlier;
  absl::StatusOr<CourseView> loaded = LoadView(database, course, key.second, earlier.get());
  if (!loaded.ok()) {
    const absl::MutexLock lock(mutex_);
    if (earlier == nullptr) entries_.erase(key);
    return loaded.status();
  }
  View view = std::make_shared<const CourseView>(*std::move(loaded));
  Keep(key, course, view);
  return view;
}

void ModelCache::Keep(const Key& key, const storage::Course& course, const View& view) {
  const int64_t bytes = view->CountBytes();
  // These are freed after the lock is released, because every request needs it.
  std::vector<View> dropped;
  const absl::MutexLock lock(mutex_);
  Entry& kept = entries_[key];
  dropped.push_back(kept.view);
  kept = {kept.loading, view, bytes, course, absl::Now(), kept.use_noted_at};

  std::vector<std::map<Key, Entry>::iterator> others;
  for (auto each = entries_.begin(); each != entries_.end(); ++each) {
    if (each->first != key && each->second.view != nullptr) others.push_back(each);
  }
  std::ranges::sort(others, std::greater(), [](const auto& each) { return each->second.used_at; });
  int64_t total = bytes;
  int of_this_course = 1;
  for (const auto each : others) {
    const Entry& entry = each->second;
    const bool is_spare =
        each->first.first == course.key &&
        (++of_this_course > kMaxModelsPerCourse || kept.used_at - entry.used_at > kMaxIdleTime) &&
        each->first.second != course.active_model_version;
    if (!is_spare && total + entry.bytes <= max_bytes_) {
      total += entry.bytes;
    } else {
      dropped.push_back(entry.view);
      entries_.erase(each);
    }
  }
}

}  // namespace cogd
