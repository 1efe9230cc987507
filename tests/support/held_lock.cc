#include "tests/support/held_lock.h"

#include <stdexcept>
#include <utility>

#include <pqxx/pqxx>

#include "tests/support/eventually.h"
#include "tests/support/test_database.h"

namespace cogd {

struct HeldLock::Session {
  pqxx::connection connection;
  pqxx::work transaction{connection};
};

HeldLock::HeldLock(std::string url, const std::string& table)
    : url_(std::move(url)), session_(new Session{pqxx::connection(url_)}) {
  session_->transaction.exec("LOCK " + table);
}

HeldLock::~HeldLock() = default;

void HeldLock::AwaitWaiters(int count) const {
  const auto is_reached = [&] {
    return RunSql(url_, R"sql(SELECT count(*) FROM pg_stat_activity
                             WHERE datname = current_database() AND wait_event = 'relation')sql") ==
           std::to_string(count);
  };
  if (!Eventually(is_reached)) throw std::runtime_error("the lock never had that many waiters");
}

}  // namespace cogd
