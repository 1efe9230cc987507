#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

// Keeps a server useful when it is asked for more than it can do. Both classes are thread-safe.
namespace cogd {

// A counting semaphore that refuses a caller at once instead of making it wait.
class Semaphore {
 public:
  struct Release {
    void operator()(Semaphore* semaphore) const { --semaphore->taken_; }
  };
  using Permit = std::unique_ptr<Semaphore, Release>;

  // `kind` names what is counted, in the plural, for the error message.
  Semaphore(int limit, std::string kind) : limit_(limit), kind_(std::move(kind)) {}

  // Returns RESOURCE_EXHAUSTED if the limit is reached.
  absl::StatusOr<Permit> TryAcquire();
  int taken() const { return taken_; }
  int limit() const { return limit_; }

 private:
  const int limit_;
  const std::string kind_;
  std::atomic<int> taken_ = 0;
};

// A thread pool that starts tasks in the order of their arrival. Running only a few at once keeps
// each of them fast.
class ThreadPool {
 public:
  explicit ThreadPool(int thread_count);
  // Finishes the queued tasks first.
  ~ThreadPool();

  void Schedule(absl::AnyInvocable<void()> task);

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<absl::AnyInvocable<void()>> tasks_;
  bool is_stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace cogd
