#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

namespace cogd {

// RESOURCE_EXHAUSTED with the reason OVERLOADED. `limit` is what the server is at the limit of.
absl::Status OverloadError(std::string_view limit);

// A semaphore that courses share, and that refuses a caller instead of making it wait. One course
// may take all of it. A course that holds less than an equal share is then admitted beyond the
// limit, up to twice the limit in all, while the others are refused until they have given enough
// back. Thread-safe.
class Shares {
 public:
  struct Release {
    std::string course_id;
    int64_t amount;

    void operator()(Shares* shares) const;
  };
  using Permit = std::unique_ptr<Shares, Release>;

  // `unit` names what is counted, in the plural, for the error message.
  Shares(int64_t limit, std::string unit) : limit_(limit), unit_(std::move(unit)) {}

  absl::StatusOr<Permit> TryAcquire(std::string_view course_id, int64_t amount = 1);
  int64_t taken() const;
  int64_t limit() const { return limit_; }

 private:
  const int64_t limit_;
  const std::string unit_;
  mutable absl::Mutex mutex_;
  int64_t taken_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::flat_hash_map<std::string, int64_t> taken_by_course_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace cogd
