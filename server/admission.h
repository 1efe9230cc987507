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

// A number of places, beyond which callers are refused at once.
class Places {
 public:
  struct Leave {
    void operator()(Places* places) const { --places->taken_; }
  };
  using Place = std::unique_ptr<Places, Leave>;

  // `kind` is what takes a place, in the plural.
  Places(int limit, std::string kind) : limit_(limit), kind_(std::move(kind)) {}

  // RESOURCE_EXHAUSTED if none is free.
  absl::StatusOr<Place> Take();
  int taken() const { return taken_; }
  int limit() const { return limit_; }

 private:
  const int limit_;
  const std::string kind_;
  std::atomic<int> taken_ = 0;
};

// Does a few tasks at once, in the order of their coming. With all at once, each would be slow.
class Turns {
 public:
  explicit Turns(int at_once);
  // Does what is queued first.
  ~Turns();

  void Queue(absl::AnyInvocable<void()> task);

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<absl::AnyInvocable<void()>> tasks_;
  bool is_stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace cogd
