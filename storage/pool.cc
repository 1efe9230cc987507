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

absl::Status Pool::Lend(Loan& loan) {
  std::unique_lock lock(mutex_);
  while (!is_silent_ && std::ssize(loans_) == max_connections_) {
    if (absl::Status patience = loan.borrower->CheckPatience(); !patience.ok()) return patience;
    ++waiting_;
    has_room_.wait_for(lock, kWatchInterval);
    --waiting_;
  }
  if (is_silent_) return SilenceError();
  loan.start = Clock::now();
  loans_.push_back(&loan);
  if (!idle_.empty()) {
    loan.connection = std::move(idle_.back());
    idle_.pop_back();
  }
  return absl::OkStatus();
}

void Pool::Reconnect(Loan& loan) {
  auto connection = std::make_unique<Connection>(url_);
  const std::scoped_lock lock(mutex_);
  loan.connection.swap(connection);
}

absl::Status Pool::TakeBack(Loan& loan, const absl::Status& outcome) {
  const std::scoped_lock lock(mutex_);
  std::erase(loans_, &loan);
  // After an error the connection may be in the middle of a COPY.
  if (outcome.ok() && loan.cut.ok()) idle_.push_back(std::move(loan.connection));
  has_room_.notify_one();
  return outcome.ok() || loan.cut.ok() ? outcome : loan.cut;
}

PoolUse Pool::MeasureUse() {
  const std::scoped_lock lock(mutex_);
  return {static_cast<int>(loans_.size()), max_connections_, waiting_};
}

void Pool::Watch() {
  std::unique_lock lock(mutex_);
  while (!stopping_.wait_for(lock, kWatchInterval, [this] { return is_stopping_; })) {
    CutUnwantedLoans();
    if (!IsInDoubt()) continue;
    lock.unlock();
    const bool is_answering = IsAnswering(url_);
    lock.lock();
    is_silent_ = !is_answering;
    if (is_answering) answered_at_ = Clock::now();
  }
}

void Pool::CutUnwantedLoans() {
  for (Loan* loan : loans_) {
    // Young work is left to end by itself, which is cheaper than a new connection.
    if (loan->connection == nullptr || Clock::now() - loan->start < kWatchInterval) continue;
    loan->cut.Update(is_silent_ ? SilenceError() : loan->borrower->CheckPatience());
    if (!loan->cut.ok()) loan->connection->Cut();
  }
}

bool Pool::IsInDoubt() const {
  return is_silent_ || (!loans_.empty() &&
                        Clock::now() - std::max(loans_.front()->start, answered_at_) > kSlowWork);
}

}  // namespace cogd::storage
