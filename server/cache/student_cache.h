#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/base/thread_annotations.h>
#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>

#include "server/cache/kept_student.h"
#include "server/monitoring/gauges.h"

namespace cogd {

// The most recently used students of all courses. A student is kept apart for each model that calls
// name, and for the active one. Thread-safe.
class StudentCache {
 public:
  using Students = std::vector<std::shared_ptr<KeptStudent>>;

  // One student may take a quarter of `max_bytes`.
  explicit StudentCache(int64_t max_bytes) : max_bytes_(max_bytes) {}

  // Null for each student who is not kept. The others may still prove to be out of date.
  Students Find(const std::string& course_id, int64_t pinned_version,
                std::span<const std::string> student_ids);

  // These two need the student's turn. A student takes the place of any other with the same id.
  void Keep(const std::shared_ptr<KeptStudent>& student,
            const std::shared_ptr<const RecentAnswers>& log);
  // Counts the student's memory again, and drops one who is spoilt.
  void Review(const KeptStudent& student);

  void Forget(std::string_view course_id);
  // Drops the students whose reading of the log has ended.
  void DropOutdated();
  void Report(Gauges& gauges);

  bool is_enabled() const { return max_bytes_ > 0; }

 private:
  struct Entry {
    std::shared_ptr<KeptStudent> student;
    int64_t bytes;
  };
  using Entries = std::list<Entry>;
  struct Course {
    std::weak_ptr<const RecentAnswers> log;  // The one that all its students follow.
    absl::flat_hash_map<KeptStudent::Key, Entries::iterator> students;
  };

  // These move entries to `dropped`, which is freed after the lock is released.
  void Drop(Entries::iterator entry, Entries& dropped) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void DropAll(Course& course, Entries& dropped) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Resize(Entries::iterator entry, int64_t bytes, Entries& dropped)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const int64_t max_bytes_;
  absl::Mutex mutex_;
  Entries entries_ ABSL_GUARDED_BY(mutex_);  // The most recently used come first.
  absl::flat_hash_map<std::string, Course> courses_ ABSL_GUARDED_BY(mutex_);
  int64_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

// One call's turn with a student. An exception may leave work half done, so it spoils the student.
class StudentTurn {
 public:
  StudentTurn() = default;
  // The caller has taken the student's `turn`. `cache` is null for a student who is not in it.
  StudentTurn(std::shared_ptr<KeptStudent> student, StudentCache* cache)
      : student_(std::move(student)), cache_(cache) {}
  StudentTurn(StudentTurn&&) = default;
  StudentTurn& operator=(StudentTurn&& other) noexcept {
    std::swap(student_, other.student_);
    std::swap(cache_, other.cache_);
    return *this;
  }
  ~StudentTurn();

  KeptStudent& kept() const { return *student_; }
  const StoredStudent& operator*() const { return student_->stored(); }
  const StoredStudent* operator->() const { return &student_->stored(); }

 private:
  std::shared_ptr<KeptStudent> student_;
  StudentCache* cache_ = nullptr;
};

}  // namespace cogd
