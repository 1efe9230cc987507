#include "server/cache/live_courses.h"

#include <unistd.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <tuple>

#include <absl/time/clock.h>

namespace cogd {
namespace {

constexpr absl::Duration kFollowInterval = absl::Seconds(1);
// A course that has had more responses since the last look is being imported, which goes first.
constexpr int64_t kImportResponses = 10'000;

// Whether the reader has to be replaced, because it has older labels or an erased student.
bool IsObsolete(const LiveReader& reader, const storage::Course& course) {
  return reader.course().postgres_run != course.postgres_run ||
         reader.course().erasure_count < course.erasure_count ||
         reader.view().catalog.revision < course.catalog_revision;
}

}  // namespace

LiveCourses::LiveCourses(const storage::Database& database, int64_t max_bytes,
                         int64_t max_student_bytes)
    : max_bytes_(max_bytes),
      students_(max_student_bytes),
      database_(database.With([this] {
        return stopping_.HasBeenNotified() ? absl::CancelledError() : absl::OkStatus();
      })),
      follower_([this] {
        constexpr int kNiceness = 10;  // That of the threads which handle calls.
        std::ignore = nice(kNiceness);
        absl::Duration pause = kFollowInterval;
        while (!stopping_.WaitForNotificationWithTimeout(pause)) {
          SaveFigures();
          pause = Follow() ? absl::ZeroDuration() : kFollowInterval;
          Evict();
          students_.DropOutdated();
        }
      }) {}

LiveCourses::~LiveCourses() {
  stopping_.Notify();
  follower_.join();
}

void LiveCourses::Forget(std::string_view course_id) {
  for (const auto& [key, entry] : MostRecentFirst()) {
    if (entry.reader->course().id == course_id) Drop(key, *entry.reader);
  }
  students_.Forget(course_id);
}

void LiveCourses::Report(Gauges& gauges) {
  int64_t bytes = 0;
  for (const auto& [key, entry] : MostRecentFirst()) bytes += entry.reader->CountBytes();
  gauges.Add("cogd_live_cache_bytes", "Memory for learning between trainings, by estimate.", bytes);
  gauges.Add("cogd_live_cache_limit_bytes", "The most that it may take.", max_bytes_);
  students_.Report(gauges);
}

std::shared_ptr<LiveReader> LiveCourses::ReaderOf(const storage::Course& course,
                                                  const std::shared_ptr<const CourseView>& view) {
  std::shared_ptr<LiveReader> replaced;  // It is freed after the lock is released.
  const absl::MutexLock lock(mutex_);
  Entry& entry = entries_[{course.key, course.active_model_version}];
  if (entry.reader == nullptr || IsObsolete(*entry.reader, course)) {
    replaced = std::move(entry.reader);
    entry = {.reader = std::make_shared<LiveReader>(course, view, max_bytes_ / 2)};
  }
  entry.used_at = absl::Now();
  return entry.reader;
}

std::vector<std::pair<LiveCourses::Key, LiveCourses::Entry>> LiveCourses::MostRecentFirst() {
  std::vector<std::pair<Key, Entry>> entries;
  {
    const absl::MutexLock lock(mutex_);
    entries.assign(entries_.begin(), entries_.end());
  }
  std::ranges::sort(entries, std::greater(), [](const auto& each) { return each.second.used_at; });
  return entries;
}

void LiveCourses::Drop(const Key& key, const LiveReader& reader) {
  const absl::MutexLock lock(mutex_);
  const auto found = entries_.find(key);
  if (found != entries_.end() && found->second.reader.get() == &reader) entries_.erase(found);
}

bool LiveCourses::Follow() {
  std::vector<std::pair<Key, Entry>> entries = MostRecentFirst();
  if (entries.empty()) return false;
  std::vector<std::string> ids;
  ids.reserve(entries.size());
  for (const auto& [key, entry] : entries) ids.push_back(entry.reader->course().id);
  const absl::StatusOr<std::vector<storage::Course>> courses = storage::GetCourses(database_, ids);
  if (!courses.ok()) return false;

  std::vector<std::pair<std::shared_ptr<LiveReader>, const storage::Course*>> behind;
  const std::map<int64_t, int64_t> changes_before = std::exchange(changes_seen_, {});
  for (const auto& [key, entry] : std::exchange(entries, {})) {
    const auto course =
        std::ranges::lower_bound(*courses, entry.reader->course().id, {}, &storage::Course::id);
    if (course == courses->end() || key != Key(course->key, course->active_model_version) ||
        IsObsolete(*entry.reader, *course)) {
      Drop(key, *entry.reader);
      continue;
    }
    changes_seen_[course->key] = course->response_changes;
    const auto before = changes_before.find(course->key);
    const int64_t changes =
        before != changes_before.end() ? before->second : entry.reader->course().response_changes;
    if (course->response_changes - changes <= kImportResponses) {
      behind.emplace_back(entry.reader, &*course);
    }
  }
  // The courses take turns, a page each. After an error, one waits for the next round.
  const absl::Time end = absl::Now() + kFollowInterval;
  while (!behind.empty() && absl::Now() < end && !stopping_.HasBeenNotified()) {
    std::erase_if(behind, [&](const auto& each) {
      const auto& [reader, course] = each;
      return !reader->IsBehind(*course) || !reader->Advance(database_, *course).ok();
    });
  }
  return !behind.empty();
}

void LiveCourses::SaveFigures() {
  for (const auto& [key, entry] : MostRecentFirst()) {
    const LiveReader& reader = *entry.reader;
    const std::optional<storage::LiveFigures> figures = reader.Figures();
    if (!figures || *figures == entry.saved) continue;
    if (!SaveLiveFigures(database_, reader.course(), reader.view().model_version, *figures).ok()) {
      return;
    }
    const absl::MutexLock lock(mutex_);
    if (const auto found = entries_.find(key); found != entries_.end()) {
      found->second.saved = *figures;
    }
  }
}

void LiveCourses::Evict() {
  int64_t total = 0;
  for (const auto& [key, entry] : MostRecentFirst()) {
    const int64_t bytes = entry.reader->CountBytes();
    if (total > 0 && total + bytes > max_bytes_) {
      Drop(key, *entry.reader);
    } else {
      total += bytes;
    }
  }
}

}  // namespace cogd
