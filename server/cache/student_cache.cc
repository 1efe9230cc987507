#include "server/cache/student_cache.h"

#include <exception>
#include <iterator>

namespace cogd {
namespace {

// Of the containers that hold a student here.
constexpr int64_t kBytesBesideAStudent = 200;

int64_t BytesToKeep(const KeptStudent& student) {
  return student.CountBytes() + kBytesBesideAStudent;
}

}  // namespace

StudentCache::Students StudentCache::Find(const std::string& course_id, int64_t pinned_version,
                                          std::span<const std::string> student_ids) {
  Students found(student_ids.size());
  const absl::MutexLock lock(mutex_);
  const auto course = courses_.find(course_id);
  if (course == courses_.end()) return found;
  for (size_t place = 0; place < found.size(); ++place) {
    const auto each = course->second.students.find({pinned_version, student_ids[place]});
    if (each == course->second.students.end()) continue;
    entries_.splice(entries_.begin(), entries_, each->second);
    found[place] = each->second->student;
  }
  return found;
}

void StudentCache::Keep(const std::shared_ptr<KeptStudent>& student,
                        const std::shared_ptr<const RecentAnswers>& log) {
  const int64_t bytes = BytesToKeep(*student);
  Entries dropped;
  const absl::MutexLock lock(mutex_);
  Course& course = courses_[student->course_id()];
  if (course.log.lock() != log) DropAll(course, dropped);
  course.log = log;
  if (const auto old = course.students.find(student->key()); old != course.students.end()) {
    Drop(old->second, dropped);
  }
  entries_.push_front({student, 0});
  course.students.emplace(student->key(), entries_.begin());
  Resize(entries_.begin(), bytes, dropped);
}

void StudentCache::Review(const KeptStudent& student) {
  const int64_t bytes = BytesToKeep(student);
  Entries dropped;
  const absl::MutexLock lock(mutex_);
  const auto course = courses_.find(student.course_id());
  if (course == courses_.end()) return;
  const auto found = course->second.students.find(student.key());
  if (found == course->second.students.end() || found->second->student.get() != &student) return;
  student.is_spoilt() ? Drop(found->second, dropped) : Resize(found->second, bytes, dropped);
}

void StudentCache::Forget(std::string_view course_id) {
  Entries dropped;
  const absl::MutexLock lock(mutex_);
  if (auto course = courses_.extract(course_id)) DropAll(course.mapped(), dropped);
}

void StudentCache::DropOutdated() {
  Entries dropped;
  const absl::MutexLock lock(mutex_);
  for (auto& [id, course] : courses_) {
    if (course.log.expired()) DropAll(course, dropped);
  }
  absl::erase_if(courses_, [](const auto& each) { return each.second.students.empty(); });
}

void StudentCache::Report(Gauges& gauges) {
  const absl::MutexLock lock(mutex_);
  gauges.Add("cogd_student_cache_students", "Students that are kept in memory.", entries_.size());
  gauges.Add("cogd_student_cache_bytes", "Memory that they take, by estimate.", bytes_);
  gauges.Add("cogd_student_cache_limit_bytes", "The most that they may take.", max_bytes_);
}

void StudentCache::Drop(Entries::iterator entry, Entries& dropped) {
  courses_.at(entry->student->course_id()).students.erase(entry->student->key());
  bytes_ -= entry->bytes;
  dropped.splice(dropped.end(), entries_, entry);
}

void StudentCache::DropAll(Course& course, Entries& dropped) {
  for (const auto& [key, entry] : std::exchange(course.students, {})) {
    bytes_ -= entry->bytes;
    dropped.splice(dropped.end(), entries_, entry);
  }
}

void StudentCache::Resize(Entries::iterator entry, int64_t bytes, Entries& dropped) {
  bytes_ += bytes - std::exchange(entry->bytes, bytes);
  if (bytes > max_bytes_ / 4) Drop(entry, dropped);
  while (bytes_ > max_bytes_) Drop(std::prev(entries_.end()), dropped);
}

StudentTurn::~StudentTurn() {
  if (student_ == nullptr) return;
  if (std::uncaught_exceptions() > 0) student_->Spoil();
  if (cache_ != nullptr) cache_->Review(*student_);
  student_->turn.unlock();
}

}  // namespace cogd
