#include "server/rpc/admission/read_gate.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "server/rpc/admission/shares.h"

namespace cogd {
namespace {

constexpr std::chrono::seconds kMaxStall(1);
constexpr absl::Duration kWatchInterval = absl::Milliseconds(250);
constexpr size_t kMaxIdleConnections = 4096;

}  // namespace

ReadGate::ReadGate(int slots, int max_waiting)
    : slots_(slots), max_waiting_(max_waiting), watcher_([this] {
        while (!stopping_.WaitForNotificationWithTimeout(kWatchInterval)) OpenIfStalled();
      }) {}

ReadGate::~ReadGate() { stopping_.Notify(); }

absl::Status ReadGate::Enter(Read& read, std::string_view peer) {
  {
    const absl::MutexLock lock(mutex_);
    if (connections_.size() > kMaxIdleConnections + max_waiting_) {
      absl::erase_if(connections_, [](const auto& entry) {
        return entry.second.waiting + entry.second.in_slots + entry.second.without_slots == 0;
      });
    }
    read.connection = &connections_[peer];
    if (!TryPass(read)) {
      // A connection's first read may wait in any case, so that others cannot lock it out.
      if (waiting_.size() >= (read.connection->waiting == 0 ? 2 : 1) * max_waiting_) {
        return OverloadError(absl::StrCat(max_waiting_, " unread requests"));
      }
      ++read.connection->waiting;
      waiting_.push_back(&read);
      return absl::OkStatus();
    }
  }
  read.start();
  return absl::OkStatus();
}

void ReadGate::Leave(Read& read, size_t bytes) {
  Starts starts;
  {
    const absl::MutexLock lock(mutex_);
    Connection& connection = *read.connection;
    --(std::erase(in_slots_, &read) > 0 ? connection.in_slots : connection.without_slots);
    if (bytes > kSmallRequestBytes) {
      connection.allowance = 0;
    } else if (bytes > 0) {
      connection.allowance = connection.waiting > 0 ? connection.allowance + 1 : 1;
    }
    starts = PassWaiting();
  }
  for (const auto& start : starts) start();
}

bool ReadGate::TryPass(Read& read) {
  Connection& connection = *read.connection;
  if (connection.without_slots < connection.allowance) {
    ++connection.without_slots;
    return true;
  }
  if (in_slots_.size() == slots_) return false;
  ++connection.in_slots;
  in_slots_.push_back(&read);
  slot_taken_at_ = Clock::now();
  return true;
}

ReadGate::Starts ReadGate::PassWaiting() {
  Starts starts;
  // Those with an allowance come first, and then the connection with the fewest slots.
  const auto rank = [](const Read* read) {
    const Connection& connection = *read->connection;
    return connection.without_slots < connection.allowance ? -1 : connection.in_slots;
  };
  while (!waiting_.empty()) {
    const auto next = std::ranges::min_element(waiting_, {}, rank);
    if (!TryPass(**next)) break;
    --(*next)->connection->waiting;
    starts.push_back((*next)->start);
    waiting_.erase(next);
  }
  return starts;
}

// Slots that stay taken belong to clients that are idle or slow, and these must not hold up others.
// gRPC's own memory quota is then the only bound.
void ReadGate::OpenIfStalled() {
  Starts starts;
  {
    const absl::MutexLock lock(mutex_);
    if (in_slots_.size() < slots_ || Clock::now() - slot_taken_at_ < kMaxStall) return;
    for (const Read* read : std::exchange(in_slots_, {})) {
      --read->connection->in_slots;
      ++read->connection->without_slots;
    }
    for (const Read* read : std::exchange(waiting_, {})) {
      --read->connection->waiting;
      ++read->connection->without_slots;
      starts.push_back(read->start);
    }
  }
  for (const auto& start : starts) start();
}

}  // namespace cogd
