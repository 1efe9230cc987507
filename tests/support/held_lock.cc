#include "tests/support/held_lock.h"

#include <stdexcept>
#include <utility>

#include <absl/strings/str_cat.h>
#include <pqxx/pqxx>

#include "tests/support/citus.h"
#include "tests/support/eventually.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

void AwaitSessions(const std::string& url, const std::string& condition, int count) {
  // A server's follower may run into a lock at any time.
  const std::string sql =
      Citus::IsChosen()
          ? R"sql(SELECT count(*) FROM citus_stat_activity WHERE datname = current_database()
                  AND global_pid NOT IN (SELECT global_pid FROM citus_stat_activity
                                         WHERE application_name = 'cogd-follower') AND )sql" +
                condition
          : "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND "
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
  pqxx::work& transaction = session_->transaction;
  if (condition.empty()) {
    transaction.exec("LOCK " + table);
    return;
  }
  // Citus locks the rows of only one course at a time.
  for (const auto& [key] : transaction.query<std::string>("SELECT course_key FROM courses")) {
    transaction.exec(absl::StrCat("SELECT FROM ", table, " WHERE course_key = ", key, " AND ",
                                  condition, " FOR UPDATE"));
  }
}

HeldLock::~HeldLock() = default;

void HeldLock::AwaitWaiters(int count) const {
  AwaitSessions(url_, "wait_event = 'relation'", count);
}

void AwaitBlocked(const std::string& url, int count) {
  AwaitSessions(url, "wait_event_type = 'Lock'", count);
}

}  // namespace cogd
