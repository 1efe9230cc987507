#include "tests/support/held_lock.h"

#include <stdexcept>
#include <utility>

#include <pqxx/pqxx>

#include "tests/support/eventually.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

void AwaitSessions(const std::string& url, const std::string& condition, int count) {
  // A server's follower may run into a lock at any time.
  const std::string sql =
      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND "
      "application_name <> 'cogd-follower' AND " +
      condition;
  if (!Eventually([&] { return RunSql(url, sql) == std::to_string(count); })) {
    throw std::runtime_error("the lock never had that many waiters");
  }
}

}  // namespace

struct HeldLock::Session {
  pqxx::connection connection;
  pqxx::work transaction{connection};
};

HeldLock::HeldLock(std::string url, const std::string& table, const std::string& condition)
    : url_(std::move(url)), session_(new Session{pqxx::connection(url_)}) {
  session_->transaction.exec(condition.empty()
                                 ? "LOCK " + table
                                 : "SELECT FROM " + table + " WHERE " + condition + " FOR UPDATE");
}

HeldLock::~HeldLock() = default;

void HeldLock::AwaitWaiters(int count) const {
  AwaitSessions(url_, "wait_event = 'relation'", count);
}

void AwaitBlocked(const std::string& url, int count) {
  AwaitSessions(url, "wait_event_type = 'Lock'", count);
}

}  // namespace cogd
