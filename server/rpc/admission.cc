#include "server/rpc/admission.h"

#include <unistd.h>

#include <tuple>

#include <absl/strings/str_cat.h>

#include "validation/errors.h"

namespace cogd {

absl::StatusOr<Semaphore::Permit> Semaphore::TryAcquire() {
  for (int taken = taken_; taken < limit_;) {
    if (taken_.compare_exchange_weak(taken, taken + 1)) return Permit(this);
  }
  return WithReason("OVERLOADED", absl::ResourceExhaustedError(
                                      absl::StrCat("the server is at its limit of ", limit_, " ",
                                                   kind_, " at once; retry after a pause")));
}

ThreadPool::ThreadPool(int thread_count) : threads_(thread_count) {
  for (std::jthread& thread : threads_) thread = std::jthread(&ThreadPool::Work, this);
}

ThreadPool::~ThreadPool() {
  const std::scoped_lock lock(mutex_);
  is_stopping_ = true;
  has_work_.notify_all();
}

void ThreadPool::Schedule(absl::AnyInvocable<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  has_work_.notify_one();
}

void ThreadPool::Work() {
  // A lower priority lets the threads that read calls refuse excess calls promptly.
  constexpr int kNiceness = 10;
  std::ignore = nice(kNiceness);
  while (true) {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, [this] { return is_stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    absl::AnyInvocable<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace cogd
