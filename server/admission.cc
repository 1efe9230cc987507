#include "server/admission.h"

#include <unistd.h>

#include <tuple>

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

Turns::Turns(int at_once) : threads_(at_once) {
  for (std::jthread& thread : threads_) thread = std::jthread(&Turns::Work, this);
}

Turns::~Turns() {
  const std::scoped_lock lock(mutex_);
  is_stopping_ = true;
  has_news_.notify_all();
}

void Turns::Queue(absl::AnyInvocable<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  has_news_.notify_one();
}

void Turns::Work() {
  // Yields to the threads that read calls, or refusals would queue up behind the work.
  constexpr int kNiceness = 10;
  std::ignore = nice(kNiceness);
  while (true) {
    std::unique_lock lock(mutex_);
    has_news_.wait(lock, [this] { return is_stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    absl::AnyInvocable<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace cogd
