#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <absl/status/status.h>

#include "storage/connection.h"
#include "storage/database.h"

namespace cogd::storage {

// Lends connections, and cuts those whose work has been cancelled. When work is slow, it checks
// whether Postgres still answers, and refuses all work until it does. Thread-safe.
class Pool {
 public:
  using Clock = std::chrono::steady_clock;

  struct Checkout {
    const Database* owner;
    std::unique_ptr<Connection> connection;  // Null until a connection is opened for this checkout.
    Clock::time_point start;
    absl::Status abort_reason;  // Why the pool has cut the connection.
  };

  Pool(std::string url, int max_connections);
  ~Pool();

  // If this succeeds, the checkout must not be moved until Release.
  absl::Status Acquire(Checkout& checkout);
  // Throws pqxx::failure.
  void Reconnect(Checkout& checkout);
  // Returns the work's `outcome`, unless it failed because it was cut.
  absl::Status Release(Checkout& checkout, const absl::Status& outcome);

  PoolUse MeasureUse();

 private:
  void Watch();
  // These need the lock.
  bool HasRoomFor(const Database& owner) const;
  void AbortCancelledWork();
  bool NeedsHealthCheck() const;

  const std::string url_;
  const int max_connections_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable has_room_;
  std::condition_variable stopping_;
  std::vector<Checkout*> checkouts_;  // The oldest first.
  std::vector<std::unique_ptr<Connection>> idle_;
  int waiting_ = 0;
  bool is_silent_ = false;
  bool is_stopping_ = false;
  Clock::time_point answered_at_;
  std::thread watcher_;
};

}  // namespace cogd::storage
