#include "server/rpc/admission/thread_pool.h"

#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <tuple>
#include <utility>

#include <malloc.h>

#include "storage/postgres/database.h"

namespace cogd {
namespace {

constexpr std::chrono::milliseconds kCostlyCpuTime(5);
constexpr double kWeightOfLastTask = 0.125;
constexpr std::chrono::seconds kMaxIdleTime(2);
// One large task may always run, whatever it needs.
constexpr int64_t kMaxLargeBytes = 64 << 20;

std::chrono::nanoseconds CpuTimeOfThread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

bool ThreadPool::Course::IsCostly() const { return mean_cpu_time > kCostlyCpuTime; }

ThreadPool::ThreadPool(int thread_count, int core_count)
    : thread_count_(thread_count), core_count_(core_count), threads_(thread_count) {
  for (std::jthread& thread : threads_) thread = std::jthread(&ThreadPool::KeepWorking, this);
}

ThreadPool::~ThreadPool() {
  const std::scoped_lock lock(mutex_);
  is_stopping_ = true;
  for (std::condition_variable* sleeper : std::exchange(sleepers_, {})) sleeper->notify_one();
}

void ThreadPool::Schedule(std::string_view course_id, int64_t bytes, Work work) {
  const std::scoped_lock lock(mutex_);
  Course& course = Use(course_id);
  if (course.tasks.empty()) queue_.push_back(&course);
  course.tasks.push_back({std::move(work), bytes > kLargeTaskBytes ? bytes : 0});
  WakeThreadIfNeeded();
}

bool ThreadPool::MayBypass(std::string_view course_id) {
  const std::scoped_lock lock(mutex_);
  return !Use(course_id).IsCostly();
}

ThreadPool::Course& ThreadPool::Use(std::string_view course_id) {
  const Clock::time_point now = Clock::now();
  ForgetIdleCourses(now);
  auto found = courses_.find(course_id);
  if (found == courses_.end()) found = courses_.try_emplace(std::string(course_id)).first;
  found->second.used_at = now;
  return found->second;
}

void ThreadPool::ForgetIdleCourses(Clock::time_point now) {
  if (now - forgotten_at_ < kMaxIdleTime) return;
  forgotten_at_ = now;
  std::erase_if(courses_, [&](const auto& entry) {
    const Course& course = entry.second;
    return course.running == 0 && course.tasks.empty() && now - course.used_at > kMaxIdleTime;
  });
}

bool ThreadPool::MayStart(const Course& course) const {
  const int64_t bytes = course.tasks.front().large_bytes;
  if (bytes > 0 && large_bytes_ > 0 && large_bytes_ + bytes > kMaxLargeBytes) return false;
  if (!storage::IsWithinShare(course.running, thread_count_ - running_)) return false;
  if (course.running == 0) return true;
  // Twice the cores keeps them busy while some tasks wait for Postgres.
  const bool is_alone = courses_.size() == 1;
  if (!course.mean_cpu_time) return course.running < (is_alone ? 2 * core_count_ : core_count_);
  if (!course.IsCostly()) return true;
  return costly_running_ < (is_alone ? 2 * core_count_ : core_count_ * 3 / 4);
}

ThreadPool::Course* ThreadPool::NextCourse() const {
  Course* next = nullptr;
  for (Course* course : queue_) {
    if ((next == nullptr || course->running < next->running) && MayStart(*course)) next = course;
  }
  return next;
}

void ThreadPool::WakeThreadIfNeeded() {
  if (sleepers_.empty() || NextCourse() == nullptr) return;
  sleepers_.back()->notify_one();
  sleepers_.pop_back();
}

void ThreadPool::RunNextTask(Course& course, std::unique_lock<std::mutex>& lock) {
  auto [work, large_bytes] = std::move(course.tasks.front());
  course.tasks.pop_front();
  std::erase(queue_, &course);
  if (!course.tasks.empty()) queue_.push_back(&course);
  const auto count = [&, is_costly = course.IsCostly()](int tasks) {
    course.running += tasks;
    running_ += tasks;
    if (is_costly) costly_running_ += tasks;
    large_bytes_ += tasks * large_bytes;
  };
  count(1);
  WakeThreadIfNeeded();
  lock.unlock();

  const std::chrono::nanoseconds start = CpuTimeOfThread();
  const bool has_finished = std::exchange(work, nullptr)();
  // Each thread has a heap of its own, which would otherwise stay as large as its largest task.
  if (large_bytes > 0) malloc_trim(0);
  const Seconds cpu_time = CpuTimeOfThread() - start;

  lock.lock();
  count(-1);
  const Seconds mean = course.mean_cpu_time.value_or(cpu_time);
  // A cancelled task that had computed for long still shows that the course is costly.
  if (has_finished || cpu_time > std::max<Seconds>(mean, kCostlyCpuTime) / 2) {
    course.mean_cpu_time = mean + kWeightOfLastTask * (cpu_time - mean);
  }
  course.used_at = Clock::now();
  ForgetIdleCourses(course.used_at);
}

void ThreadPool::KeepWorking() {
  // A lower priority lets the threads that read calls refuse excess calls promptly.
  constexpr int kNiceness = 10;
  std::ignore = nice(kNiceness);
  std::condition_variable wake;
  std::unique_lock lock(mutex_);
  while (true) {
    if (Course* course = NextCourse()) {
      RunNextTask(*course, lock);
      continue;
    }
    // A task that may not start yet is left to a thread that is still running one.
    if (is_stopping_) return;
    sleepers_.push_back(&wake);
    wake.wait(lock, [&] { return std::ranges::count(sleepers_, &wake) == 0; });
  }
}

}  // namespace cogd
