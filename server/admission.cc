#include "server/admission.h"

#include <chrono>

#include <absl/cleanup/cleanup.h>
#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "server/errors.h"

namespace cogd {

absl::StatusOr<Places::Place> Places::Take() {
  for (int taken = taken_; taken < limit_;) {
    if (taken_.compare_exchange_weak(taken, taken + 1)) return Place(this);
  }
  return WithReason("OVERLOADED", absl::ResourceExhaustedError(
                                      absl::StrCat("the server is at its limit of ", limit_, " ",
                                                   kind_, " at once; retry after a pause")));
}

absl::Status Turns::Run(absl::FunctionRef<absl::Status()> patience,
                        absl::FunctionRef<absl::Status()> work) {
  ABSL_RETURN_IF_ERROR(Await(patience));
  const absl::Cleanup pass_on = [this] { PassOn(); };
  return work();
}

absl::Status Turns::Await(absl::FunctionRef<absl::Status()> patience) {
  constexpr std::chrono::milliseconds kPatienceInterval(100);
  std::unique_lock lock(mutex_);
  if (free_ > 0) {
    --free_;
    return absl::OkStatus();
  }
  Waiter own;
  waiters_.push_back(&own);
  while (!own.wake.wait_for(lock, kPatienceInterval, [&] { return own.has_turn; })) {
    if (absl::Status status = patience(); !status.ok()) {
      std::erase(waiters_, &own);
      return status;
    }
  }
  return absl::OkStatus();
}

void Turns::PassOn() {
  const std::scoped_lock lock(mutex_);
  if (waiters_.empty()) {
    ++free_;
    return;
  }
  waiters_.front()->has_turn = true;
  waiters_.front()->wake.notify_one();
  waiters_.pop_front();
}

}  // namespace cogd
