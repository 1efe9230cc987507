#include "storage/connection.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <map>

#include <libpq-fe.h>

namespace cogd::storage {
namespace {

constexpr const char* kConnectSeconds = "5";

pqxx::connection Open(const std::string& url) {
  // The keepalives find a connection whose server has vanished, as after a failover.
  const std::map<std::string, std::string> settings = {
      {"client_encoding", "UTF8"},           {"connect_timeout", kConnectSeconds},
      {"fallback_application_name", "cogd"}, {"keepalives_idle", "10"},
      {"keepalives_interval", "5"},          {"tcp_user_timeout", "60000"}};
  pqxx::connection link(url, settings);
  // The first setting keeps a process that is paused inside a transaction from holding a lock for
  // ever. The second, which needs Postgres 14, stops a running statement when its connection is
  // cut.
  pqxx::nontransaction(link).exec(R"sql(
      SELECT set_config(name, millis, false)
      FROM (VALUES ('idle_in_transaction_session_timeout', '60000'),
                   ('client_connection_check_interval', '100')) AS wanted (name, millis)
      WHERE current_setting(name, true) IS NOT NULL)sql");
  return link;
}

}  // namespace

Connection::Connection(const std::string& url)
    : link(Open(url)), socket_(fcntl(link.sock(), F_DUPFD_CLOEXEC, 0)) {}

Connection::~Connection() { close(socket_); }

// Postgres writes to an idle connection only to say that it is closing it.
bool Connection::IsAlive() const {
  pollfd readable = {.fd = link.sock(), .events = POLLIN};
  return link.is_open() && poll(&readable, 1, 0) == 0;
}

void Connection::PrepareOnce(const char* name, const std::string& sql) {
  if (prepared_.contains(name)) return;
  link.prepare(name, sql);
  prepared_.emplace(name);
}

// A cancel request would need a new connection, which an overloaded Postgres may not accept.
void Connection::Abort() const { shutdown(socket_, SHUT_RDWR); }

bool IsAnswering(const std::string& url) {
  const std::array<const char*, 3> names = {"dbname", "connect_timeout"};
  const std::array<const char*, 3> values = {url.c_str(), kConnectSeconds};
  return PQpingParams(names.data(), values.data(), /*expand_dbname=*/1) != PQPING_NO_RESPONSE;
}

}  // namespace cogd::storage
