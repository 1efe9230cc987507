#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <absl/functional/any_invocable.h>

namespace cogd {

// A thread pool that courses share. Each course's tasks start in the order of their arrival, and
// the course with the fewest running tasks goes first. No course takes the last free threads. A
// course whose tasks compute for long is *costly*, and leaves some cores free while another course
// is in use. Thread-safe.
class ThreadPool {
 public:
  // Tasks that need more memory than this wait for each other.
  static constexpr int64_t kLargeTaskBytes = 8 << 20;

  // Returns false if it was cancelled, since its time then does not show what the course's calls
  // cost.
  using Work = absl::AnyInvocable<bool()>;

  ThreadPool(int thread_count, int core_count);
  // Finishes the queued tasks first.
  ~ThreadPool();

  // `bytes` is the memory that the task is expected to need.
  void Schedule(std::string_view course_id, int64_t bytes, Work work);
  // Notes that the course is in use, and says whether a short task may run outside the pool.
  bool MayBypass(std::string_view course_id);

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  struct Task {
    Work work;
    int64_t large_bytes;  // 0 unless the task is large.
  };
  struct Course {
    std::deque<Task> tasks;
    int running = 0;
    std::optional<Seconds> mean_cpu_time;  // Of its recent tasks.
    Clock::time_point used_at;

    bool IsCostly() const;
  };

  // These need the lock.
  Course& Use(std::string_view course_id);
  void ForgetIdleCourses(Clock::time_point now);
  bool MayStart(const Course& course) const;
  Course* NextCourse() const;
  void WakeThreadIfNeeded();
  void RunNextTask(Course& course, std::unique_lock<std::mutex>& lock);

  void KeepWorking();

  const int thread_count_;
  const int core_count_;
  std::mutex mutex_;                                    // Guards the rest.
  std::map<std::string, Course, std::less<>> courses_;  // Those in use lately.
  Clock::time_point forgotten_at_;
  std::vector<Course*> queue_;  // Those with tasks that wait, in the order of their turns.
  int running_ = 0;
  int costly_running_ = 0;
  int64_t large_bytes_ = 0;
  // The thread that went to sleep last is woken first, because its memory is still in the caches.
  std::vector<std::condition_variable*> sleepers_;
  bool is_stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace cogd
