#pragma once

#include <condition_variable>
#include <cstdint>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <absl/status/status.h>

#include "storage/cluster/outage.h"
#include "storage/postgres/connection.h"
#include "storage/postgres/database.h"

namespace cogd::storage {

// Lends connections, cuts those whose work has been cancelled, and closes those that nobody uses.
// A thread of its own opens them, so work that waits can be cancelled, and takes whichever
// connection is free first. When work is slow, the pool checks whether Postgres still answers, and
// refuses all work until it does. It does the same for the courses on each node of Citus.
// Thread-safe.
class Pool {
 public:
  using Clock = Connection::Clock;

  struct Checkout {
    const Database* owner;
    std::unique_ptr<Connection> connection;
    Clock::time_point start;
    absl::Status abort_reason;  // Why the pool has cut the connection.
  };

  Pool(std::string url, int max_connections);
  ~Pool();

  // If this succeeds, the checkout must not be moved until Release.
  absl::Status Acquire(Checkout& checkout);
  // Returns the work's `outcome`, unless it failed because it was cut.
  absl::Status Release(Checkout& checkout, const absl::Status& outcome);

  PoolUse MeasureUse();
  std::shared_ptr<const Outage> FindKnownOutage();

 private:
  struct Health {
    bool is_answering = true;
    std::shared_ptr<const Outage> outage;
  };

  struct Idle {
    std::unique_ptr<Connection> connection;
    Clock::time_point since;
  };

  absl::Status TakeIdle(Checkout& checkout);
  void KeepOpening();
  void Watch();
  // These need the lock.
  bool HasRoomFor(const Database& owner) const;
  absl::Status OpenOne(std::unique_lock<std::mutex>& lock);
  bool NeedsConnection() const;
  bool HasHadItsTurn(const Connection& connection) const;
  void AbortUnwantedWork();
  void CloseUnused();
  void CheckHealth();
  void NoteHealth(Health found);
  absl::Status CheckReachable(const Database& owner) const;

  const std::string url_;
  const int max_connections_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable has_idle_;
  std::condition_variable needs_connection_;
  std::condition_variable stopping_;
  std::vector<Checkout*> checkouts_;  // The oldest first.
  std::vector<Idle> idle_;            // The most recently used last.
  const Connection* opening_ = nullptr;
  int64_t failed_openings_ = 0;
  absl::Status opening_failure_;  // The latest.
  int waiting_ = 0;
  Health health_;
  bool has_citus_ = false;
  bool may_have_lost_node_ = false;
  bool is_stopping_ = false;
  Clock::time_point answered_at_;
  std::future<Health> health_check_;
  std::thread opener_;
  std::thread watcher_;
};

}  // namespace cogd::storage
