#include "server/cache/course_queries.h"

#include <absl/cleanup/cleanup.h>
#include <absl/time/time.h>

namespace cogd {

absl::StatusOr<storage::Course> CourseQueries::Read(storage::Database& database,
                                                    const std::string& id) {
  // A query that hangs must not keep other calls from noticing their own deadlines.
  constexpr absl::Duration kMaxWaitForQuery = absl::Milliseconds(20);
  const absl::MutexLock lock(mutex_);
  Queries& queries = by_course_[id];
  ++queries.callers;
  const absl::Cleanup leave = [&] {
    if (--queries.callers == 0) by_course_.erase(id);
  };
  const int64_t wanted = queries.started + 1;
  const auto may_go_on = [&] {
    return queries.finished >= wanted || queries.finished == queries.started;
  };
  mutex_.AwaitWithTimeout(absl::Condition(&may_go_on), kMaxWaitForQuery);
  if (queries.finished >= wanted && queries.last) return *queries.last;

  const bool is_shared = queries.finished == queries.started;
  if (is_shared) ++queries.started;
  absl::StatusOr<storage::Course> course;
  {
    mutex_.unlock();
    const absl::Cleanup lock_again = [&] {
      mutex_.lock();
      if (!is_shared) return;
      ++queries.finished;
      queries.last = course.ok() ? std::optional(*course) : std::nullopt;
    };
    course = storage::GetCourse(database, id);
  }
  return course;
}

}  // namespace cogd
