#pragma once

#include <exception>
#include <functional>
#include <utility>

// Stops a computation whose result is no longer wanted. A loop that can run for more than a few
// milliseconds in a server calls ThrowIfCancelled.
namespace cogd {

class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "the computation was cancelled"; }
};

// While one exists, ThrowIfCancelled asks it on the thread that made it.
class CancellationScope {
 public:
  // `is_cancelled` is called often, so it must be cheap.
  explicit CancellationScope(std::function<bool()> is_cancelled)
      : is_cancelled_(std::move(is_cancelled)), outer_(std::exchange(innermost, this)) {}
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;
  ~CancellationScope() { innermost = outer_; }

  static bool IsCancelled() { return innermost != nullptr && innermost->is_cancelled_(); }

 private:
  static inline thread_local const CancellationScope* innermost = nullptr;

  std::function<bool()> is_cancelled_;
  const CancellationScope* outer_;
};

inline void ThrowIfCancelled() {
  if (CancellationScope::IsCancelled()) [[unlikely]] {
    throw Cancelled();
  }
}

}  // namespace cogd
