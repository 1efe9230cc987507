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

// Lends connections, and cuts those whose borrower has lost patience. When work is slow it asks
// whether Postgres still answers; while it does not, all work is refused. Thread-safe.
class Pool {
 public:
  using Clock = std::chrono::steady_clock;

  struct Loan {
    const Database* borrower;
    std::unique_ptr<Connection> connection;  // Null if there is room for one, but none is open.
    Clock::time_point start;
    absl::Status cut;  // Why the pool has cut the connection.
  };

  Pool(std::string url, int max_connections);
  ~Pool();

  // If this succeeds, the loan must stay where it is until TakeBack.
  absl::Status Lend(Loan& loan);
  // Throws pqxx::failure.
  void Reconnect(Loan& loan);
  // Returns the work's `outcome`, unless it failed because it was cut.
  absl::Status TakeBack(Loan& loan, const absl::Status& outcome);

  PoolUse MeasureUse();

 private:
  void Watch();
  // These two need the lock.
  void CutUnwantedLoans();
  bool IsInDoubt() const;

  const std::string url_;
  const int max_connections_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable has_room_;
  std::condition_variable stopping_;
  std::vector<Loan*> loans_;  // The oldest first.
  std::vector<std::unique_ptr<Connection>> idle_;
  int waiting_ = 0;
  bool is_silent_ = false;
  bool is_stopping_ = false;
  Clock::time_point answered_at_;
  std::thread watcher_;
};

}  // namespace cogd::storage
