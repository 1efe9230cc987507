#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <type_traits>

#include <pqxx/pqxx>

#include "storage/postgres/database.h"
#include "storage/postgres/link.h"

namespace cogd::storage {

// Kinds of transaction.
using Writing = pqxx::work;
using Autocommit = pqxx::nontransaction;  // Each statement stands alone, which saves round trips.
using ConsistentRead =
    pqxx::transaction<pqxx::isolation_level::repeatable_read, pqxx::write_policy::read_only>;

// A connection to Postgres, for one thread at a time. Its functions throw pqxx::failure.
//
// A pooler such as PgBouncer may run each transaction in another session, which others use too.
// Through a pooler, a connection therefore leaves nothing in the session and expects nothing of it.
class Connection {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Connection(Link opened);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // Call this first. A pooler lets it wait until Postgres has a session free.
  void SetUp();

  template <typename Kind>
  std::unique_ptr<Transaction> Begin() {
    if (!is_pooled_) return std::make_unique<Kind>(link_);
    // Only a transaction keeps the settings and the statements in one session.
    using Block = std::conditional_t<std::is_same_v<Kind, Autocommit>, Writing, Kind>;
    ExpectAnswer();
    auto transaction = std::make_unique<Block>(link_);
    ApplySettings(*transaction, std::is_same_v<Block, Writing>);
    return transaction;
  }

  // Each name must always be used with the same `sql`. False if statements cannot be prepared.
  bool PrepareOnce(const char* name, const std::string& sql);

  pqxx::connection& link() { return link_; }
  bool is_pooled() const { return is_pooled_; }
  bool has_citus() const { return has_citus_; }  // Whether its courses may be on other nodes.
  Clock::time_point opened_at() const { return opened_at_; }
  // Call this only on an idle connection.
  bool IsAlive() const;

  // Any thread may call these two.
  // Whether it has waited for a session for longer than its connect_timeout.
  bool IsOverdue() const { return Clock::now() > answer_due_.load(); }
  // The running statement fails, and Postgres rolls it back.
  void Abort() const;

 private:
  void ExpectAnswer();
  void ApplySettings(Transaction& transaction, bool is_read_committed);

  std::optional<std::chrono::seconds> connect_timeout_;
  pqxx::connection link_;
  int socket_;  // A duplicate, since libpq may close its own socket at any time.
  bool is_pooled_ = false;
  bool has_citus_ = false;
  Clock::time_point opened_at_;
  std::atomic<Clock::time_point> answer_due_ = Clock::time_point::max();
  std::set<std::string, std::less<>> prepared_;
};

}  // namespace cogd::storage
