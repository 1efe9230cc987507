#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <absl/functional/function_ref.h>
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

// Lets a few callers work at once, in the order of their coming. With all at once, each would be
// slow, and so would the threads that refuse the rest.
class Turns {
 public:
  explicit Turns(int at_once) : free_(at_once) {}

  // Returns the status of `work`, or that of `patience` if it ends before the turn comes.
  absl::Status Run(absl::FunctionRef<absl::Status()> patience,
                   absl::FunctionRef<absl::Status()> work);

 private:
  struct Waiter {
    std::condition_variable wake;
    bool has_turn = false;
  };

  absl::Status Await(absl::FunctionRef<absl::Status()> patience);
  void PassOn();

  std::mutex mutex_;
  int free_;
  std::deque<Waiter*> waiters_;
};

}  // namespace cogd
