#include "server/worker/kept_readings.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>

#include "storage/responses/answer_log.h"

namespace cogd {
namespace {

// Each reading is checked every few seconds, so their number has a bound too.
constexpr int kMaxReadings = 200;

int64_t CountBytes(const DataSet& data) {
  constexpr int64_t kBytesPerId = 160;
  int64_t bytes = data.CountResponses() * int64_t{sizeof(NumberedResponse)};
  for (const IdIndex* index : {&data.students, &data.exercises}) {
    for (const std::string& id : index->ids()) bytes += kBytesPerId + 2 * std::ssize(id);
  }
  return bytes;
}

}  // namespace

void KeptReadings::Keep(storage::TrainingData read) {
  const int64_t bytes = CountBytes(read.data);
  if (bytes > max_bytes_) return;
  read.data = {.students = std::move(read.data.students),
               .exercises = std::move(read.data.exercises),
               .attempt_policy = read.data.attempt_policy,
               .responses = std::move(read.data.responses)};
  const absl::MutexLock lock(mutex_);
  readings_.emplace_front(std::move(read), bytes);
  readings_.remove_if([this, count = 0, total = int64_t{0}](const Reading& each) mutable {
    total += each.bytes;
    return ++count > kMaxReadings || total > max_bytes_;
  });
}

std::optional<storage::TrainingData> KeptReadings::Take(int64_t course_key) {
  const absl::MutexLock lock(mutex_);
  const auto found = std::ranges::find(readings_, course_key,
                                       [](const Reading& each) { return each.read.course.key; });
  if (found == readings_.end()) return std::nullopt;
  storage::TrainingData read = std::move(found->read);
  readings_.erase(found);
  return read;
}

void KeptReadings::Report(Gauges& gauges) {
  const absl::MutexLock lock(mutex_);
  int64_t bytes = 0;
  for (const Reading& each : readings_) bytes += each.bytes;
  gauges.Add("cogd_job_cache_bytes", "Memory for answers between jobs, by estimate.", bytes);
  gauges.Add("cogd_job_cache_limit_bytes", "The most that they may take.", max_bytes_);
}

absl::Status KeptReadings::DropOutdated(storage::Database& database) {
  std::vector<std::string> ids;
  {
    const absl::MutexLock lock(mutex_);
    for (const Reading& each : readings_) ids.push_back(each.read.course.id);
  }
  if (ids.empty()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::vector<storage::Course> courses,
                        storage::GetCourses(database, ids));
  const absl::MutexLock lock(mutex_);
  readings_.remove_if([&](const Reading& each) {
    const storage::Course& then = each.read.course;
    const auto now = std::ranges::find(courses, then.id, &storage::Course::id);
    if (now != courses.end()) return storage::IsLogRewritten(then, *now);
    // It may have been kept during the query.
    return std::ranges::count(ids, then.id) > 0;
  });
  return absl::OkStatus();
}

}  // namespace cogd
