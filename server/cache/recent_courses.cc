#include "server/cache/recent_courses.h"

#include <utility>

#include <absl/status/status_macros.h>

namespace cogd {
namespace {

constexpr std::chrono::milliseconds kMaxAge(100);

}  // namespace

absl::StatusOr<storage::Course> RecentCourses::Get(storage::Database& database,
                                                   std::string_view id) {
  if (std::optional<storage::Course> recent = Peek(id)) return *std::move(recent);
  const auto now = std::chrono::steady_clock::now();
  int64_t forget_count = 0;
  {
    const absl::MutexLock lock(mutex_);
    forget_count = forget_count_;
  }
  ABSL_ASSIGN_OR_RETURN(storage::Course course, storage::GetCourse(database, id));
  const absl::MutexLock lock(mutex_);
  // If the course changed during the query, the result may be out of date, so it is not cached.
  if (course.catalog_revision != 0 && forget_count == forget_count_) {
    Entry& entry = entries_[course.id];
    if (entry.read_at < now) entry = {course, now};
  }
  return course;
}

std::optional<storage::Course> RecentCourses::Peek(std::string_view id) {
  const auto now = std::chrono::steady_clock::now();
  const absl::MutexLock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end() || now - found->second.read_at >= kMaxAge) return std::nullopt;
  return found->second.course;
}

void RecentCourses::Forget(std::string_view id) {
  const absl::MutexLock lock(mutex_);
  ++forget_count_;
  entries_.erase(std::string(id));
}

}  // namespace cogd
