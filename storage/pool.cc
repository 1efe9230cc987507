#include "storage/pool.h"

#include <algorithm>
#include <utility>

namespace cogd::storage {
namespace {

constexpr std::chrono::milliseconds kWatchInterval(50);
constexpr std::chrono::seconds kSlowWork(1);

absl::Status SilenceError() { return absl::UnavailableError("database: Postgres does not answer"); }

}  // namespace

Pool::Pool(std::string url, int max_connections)
    : url_(std::move(url)), max_connections_(max_connections), watcher_(&Pool::Watch, this) {}

Pool::~Pool() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  stopping_.notify_one();
  watcher_.join();
}

absl::Status Pool::Acquire(Checkout& checkout) {
  std::unique_lock lock(mutex_);
  while (!is_silent_ && !HasRoomFor(*checkout.owner)) {
    if (absl::Status cancellation = checkout.owner->CheckCancellation(); !cancellation.ok())
      return cancellation;
    ++waiting_;
    has_room_.wait_for(lock, kWatchInterval);
    --waiting_;
  }
  if (is_silent_) return SilenceError();
  checkout.start = Clock::now();
  checkouts_.push_back(&checkout);
  if (!idle_.empty()) {
    checkout.connection = std::move(idle_.back());
    idle_.pop_back();
  }
  return absl::OkStatus();
}

void Pool::Reconnect(Checkout& checkout) {
  auto connection = std::make_unique<Connection>(url_);
  const std::scoped_lock lock(mutex_);
  checkout.connection.swap(connection);
}

absl::Status Pool::Release(Checkout& checkout, const absl::Status& outcome) {
  const std::scoped_lock lock(mutex_);
  std::erase(checkouts_, &checkout);
  // After an error the connection may be in the middle of a COPY.
  if (outcome.ok() && checkout.abort_reason.ok()) idle_.push_back(std::move(checkout.connection));
  has_room_.notify_all();
  return outcome.ok() || checkout.abort_reason.ok() ? outcome : checkout.abort_reason;
}

PoolUse Pool::MeasureUse() {
  const std::scoped_lock lock(mutex_);
  return {static_cast<int>(checkouts_.size()), max_connections_, waiting_};
}

void Pool::Watch() {
  std::unique_lock lock(mutex_);
  while (!stopping_.wait_for(lock, kWatchInterval, [this] { return is_stopping_; })) {
    AbortCancelledWork();
    if (!NeedsHealthCheck()) continue;
    lock.unlock();
    const bool is_answering = IsAnswering(url_);
    lock.lock();
    is_silent_ = !is_answering;
    if (is_answering) answered_at_ = Clock::now();
  }
}

void Pool::AbortCancelledWork() {
  for (Checkout* checkout : checkouts_) {
    // Work that has only just started is left to finish, which is cheaper than a new connection.
    if (checkout->connection == nullptr || Clock::now() - checkout->start < kWatchInterval)
      continue;
    checkout->abort_reason.Update(is_silent_ ? SilenceError()
                                             : checkout->owner->CheckCancellation());
    if (!checkout->abort_reason.ok()) checkout->connection->Abort();
  }
}

bool Pool::HasRoomFor(const Database& owner) const {
  const auto held = std::ranges::count_if(checkouts_, [&](const Checkout* checkout) {
    return !owner.course_id().empty() && checkout->owner->course_id() == owner.course_id();
  });
  return IsWithinShare(held, max_connections_ - std::ssize(checkouts_));
}

bool Pool::NeedsHealthCheck() const {
  return is_silent_ ||
         (!checkouts_.empty() &&
          Clock::now() - std::max(checkouts_.front()->start, answered_at_) > kSlowWork);
}

}  // namespace cogd::storage
