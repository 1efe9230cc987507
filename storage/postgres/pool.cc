#include "storage/postgres/pool.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

#include <absl/status/status_macros.h>

#include "storage/postgres/failures.h"

namespace cogd::storage {
namespace {

constexpr std::chrono::milliseconds kWatchInterval(50);
constexpr std::chrono::seconds kSlowWork(1);
constexpr std::chrono::milliseconds kPauseAfterRefusal(500);
constexpr std::chrono::milliseconds kNodeCheckInterval(500);
constexpr std::chrono::minutes kMaxIdleTime(1);
// A pooler in session mode makes other processes wait until a connection is closed. This is well
// within the default connect_timeout, for which they will wait.
constexpr std::chrono::seconds kPooledTurn(2);

absl::Status SilenceError() { return absl::UnavailableError("database: Postgres does not answer"); }

absl::Status NoSessionError() {
  return absl::UnavailableError(
      "database: got no session within connect_timeout; if there is a pooler, its pool is full or "
      "it cannot reach Postgres");
}

}  // namespace

Pool::Pool(std::string url, int max_connections)
    : url_(std::move(url)),
      max_connections_(max_connections),
      opener_(&Pool::KeepOpening, this),
      watcher_(&Pool::Watch, this) {}

Pool::~Pool() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
    if (opening_ != nullptr) opening_->Abort();
  }
  stopping_.notify_all();
  needs_connection_.notify_one();
  opener_.join();
  watcher_.join();
}

absl::Status Pool::Acquire(Checkout& checkout) {
  ABSL_RETURN_IF_ERROR(TakeIdle(checkout));
  while (!checkout.connection->IsAlive()) {
    Release(checkout, absl::UnavailableError("Postgres has closed it")).IgnoreError();
    checkout = {.owner = checkout.owner};
    ABSL_RETURN_IF_ERROR(TakeIdle(checkout));
  }
  return absl::OkStatus();
}

absl::Status Pool::TakeIdle(Checkout& checkout) {
  std::unique_lock lock(mutex_);
  const int64_t earlier_failures = failed_openings_;
  while (CheckReachable(*checkout.owner).ok() && (idle_.empty() || !HasRoomFor(*checkout.owner))) {
    // While the pool has connections, one of them will be free in time.
    if (failed_openings_ > earlier_failures && checkouts_.empty()) return opening_failure_;
    ABSL_RETURN_IF_ERROR(checkout.owner->CheckCancellation());
    ++waiting_;
    if (NeedsConnection()) needs_connection_.notify_one();
    has_idle_.wait_for(lock, kWatchInterval);
    --waiting_;
  }
  ABSL_RETURN_IF_ERROR(CheckReachable(*checkout.owner));
  checkout.start = Clock::now();
  checkout.connection = std::move(idle_.back().connection);
  idle_.pop_back();
  checkouts_.push_back(&checkout);
  return absl::OkStatus();
}

absl::Status Pool::Release(Checkout& checkout, const absl::Status& outcome) {
  const std::scoped_lock lock(mutex_);
  std::erase(checkouts_, &checkout);
  may_have_lost_node_ |= has_citus_ && absl::IsUnavailable(outcome);
  // After a failover the others lead to the same server, while new ones may find the new primary.
  if (IsReadOnlyFailure(outcome)) idle_.clear();
  // After an error the connection may be in the middle of a COPY.
  if (outcome.ok() && checkout.abort_reason.ok() && !HasHadItsTurn(*checkout.connection)) {
    idle_.push_back({std::move(checkout.connection), Clock::now()});
  }
  has_idle_.notify_all();
  return outcome.ok() || checkout.abort_reason.ok() ? outcome : checkout.abort_reason;
}

PoolUse Pool::MeasureUse() {
  const std::scoped_lock lock(mutex_);
  return {static_cast<int>(checkouts_.size()), max_connections_, waiting_};
}

std::shared_ptr<const Outage> Pool::FindKnownOutage() {
  const std::scoped_lock lock(mutex_);
  return health_.outage;
}

absl::Status Pool::CheckReachable(const Database& owner) const {
  if (!health_.is_answering) return SilenceError();
  return health_.outage ? health_.outage->Check(owner.course_id()) : absl::OkStatus();
}

bool Pool::NeedsConnection() const {
  return waiting_ > std::ssize(idle_) &&
         std::ssize(checkouts_) + std::ssize(idle_) < max_connections_;
}

// The pool keeps its last connection, so that a process with little to do need not keep connecting.
bool Pool::HasHadItsTurn(const Connection& connection) const {
  return connection.is_pooled() && (!checkouts_.empty() || !idle_.empty()) &&
         Clock::now() - connection.opened_at() > kPooledTurn;
}

void Pool::KeepOpening() {
  std::unique_lock lock(mutex_);
  while (true) {
    needs_connection_.wait(lock, [this] { return is_stopping_ || NeedsConnection(); });
    if (is_stopping_) return;
    const absl::Status opened = OpenOne(lock);
    has_idle_.notify_all();
    if (opened.ok()) continue;
    ++failed_openings_;
    opening_failure_ = opened;
    stopping_.wait_for(lock, checkouts_.empty() ? std::chrono::milliseconds(1) : kPauseAfterRefusal,
                       [this] { return is_stopping_; });
  }
}

absl::Status Pool::OpenOne(std::unique_lock<std::mutex>& lock) {
  std::unique_ptr<Connection> connection;
  absl::Status status;
  lock.unlock();
  try {
    connection = std::make_unique<Connection>(OpenLink(url_));
    lock.lock();
    opening_ = connection.get();
    if (is_stopping_) connection->Abort();
    lock.unlock();
    connection->SetUp();
  } catch (const std::exception& error) {
    status = connection != nullptr && connection->IsOverdue()
                 ? NoSessionError()
                 : DescribeFailure(error, /*is_connection_lost=*/true);
  }
  lock.lock();
  opening_ = nullptr;
  if (!status.ok()) return status;
  has_citus_ = connection->has_citus();
  idle_.push_back({std::move(connection), Clock::now()});
  return status;
}

void Pool::Watch() {
  std::unique_lock lock(mutex_);
  while (!stopping_.wait_for(lock, kWatchInterval, [this] { return is_stopping_; })) {
    AbortUnwantedWork();
    CloseUnused();
    CheckHealth();
  }
}

void Pool::AbortUnwantedWork() {
  if (opening_ != nullptr && opening_->IsOverdue()) opening_->Abort();
  for (Checkout* checkout : checkouts_) {
    // Work that has only just started is left to finish, which is cheaper than a new connection.
    if (Clock::now() - checkout->start < kWatchInterval) continue;
    checkout->abort_reason.Update(CheckReachable(*checkout->owner));
    if (checkout->connection->IsOverdue()) checkout->abort_reason.Update(NoSessionError());
    checkout->abort_reason.Update(checkout->owner->CheckCancellation());
    if (!checkout->abort_reason.ok()) checkout->connection->Abort();
  }
}

bool Pool::HasRoomFor(const Database& owner) const {
  const auto held = std::ranges::count_if(checkouts_, [&](const Checkout* checkout) {
    return !owner.course_id().empty() && checkout->owner->course_id() == owner.course_id();
  });
  return IsWithinShare(held, max_connections_ - std::ssize(checkouts_));
}

void Pool::CloseUnused() {
  std::erase_if(idle_, [](const Idle& idle) {
    return Clock::now() - idle.since > (idle.connection->is_pooled() ? kPooledTurn : kMaxIdleTime);
  });
}

// The check has its own thread, so that cancellations go on while it waits.
void Pool::CheckHealth() {
  if (health_check_.valid()) {
    if (health_check_.wait_for(Clock::duration::zero()) != std::future_status::ready) return;
    NoteHealth(health_check_.get());
  }
  const bool is_work_slow =
      !checkouts_.empty() &&
      Clock::now() - std::max(checkouts_.front()->start, answered_at_) > kSlowWork;
  const bool are_nodes_due =
      (may_have_lost_node_ || health_.outage) && Clock::now() - answered_at_ > kNodeCheckInterval;
  if (health_.is_answering && !is_work_slow && !are_nodes_due) return;
  may_have_lost_node_ = false;
  health_check_ = std::async(std::launch::async, [url = url_, has_citus = has_citus_] {
    if (!IsAnswering(url)) return Health{.is_answering = false};
    return Health{.outage = has_citus ? FindOutage(url) : nullptr};
  });
}

void Pool::NoteHealth(Health found) {
  if (found.is_answering) answered_at_ = Clock::now();
  if (found.outage &&
      !(health_.outage && std::ranges::includes(health_.outage->nodes, found.outage->nodes))) {
    // Work that is not for one course may be waiting for the node, and so would any session that
    // has a connection to it.
    for (Checkout* checkout : checkouts_) {
      if (!checkout->owner->course_id().empty()) continue;
      checkout->abort_reason.Update(absl::UnavailableError("database: a node does not answer"));
    }
    idle_.clear();
  }
  health_ = std::move(found);
}

}  // namespace cogd::storage
