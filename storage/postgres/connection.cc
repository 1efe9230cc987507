#include "storage/postgres/connection.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "storage/postgres/full_disk.h"
#include "storage/postgres/session_settings.h"

namespace cogd::storage {

Connection::Connection(Link opened)
    : connect_timeout_(ConnectTimeoutOf(opened)),
      link_(pqxx::connection::seize_raw_connection(opened.release())),
      socket_(fcntl(link_.sock(), F_DUPFD_CLOEXEC, 0)) {
  // When Postgres crashes during a commit or a COPY, its last words arrive as a notice.
  link_.set_notice_handler([](pqxx::zview notice) {
    if (TellsOfFullDisk(notice)) NoteFullDisk();
  });
}

Connection::~Connection() { close(socket_); }

void Connection::SetUp() {
  ExpectAnswer();
  Autocommit transaction(link_);
  // A pooler makes up the process id that it tells its clients.
  const auto [process_id, has_citus] = transaction.query1<int, bool>(
      "SELECT pg_backend_pid(), current_setting('citus.version', true) IS NOT NULL");
  is_pooled_ = process_id != link_.backendpid();
  has_citus_ = has_citus;
  if (has_citus) CheckSettingsOfRole(transaction);
  if (!is_pooled_) transaction.exec(SettingsSql(SettingScope::kSession));
  answer_due_ = Clock::time_point::max();
  opened_at_ = Clock::now();
}

void Connection::ExpectAnswer() {
  if (connect_timeout_) answer_due_ = Clock::now() + *connect_timeout_;
}

void Connection::ApplySettings(Transaction& transaction, bool is_read_committed) {
  transaction.exec((is_read_committed ? "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; " : "") +
                   SettingsSql(SettingScope::kTransaction));
  answer_due_ = Clock::time_point::max();
}

bool Connection::PrepareOnce(const char* name, const std::string& sql) {
  if (is_pooled_) return false;
  if (!prepared_.contains(name)) {
    link_.prepare(name, sql);
    prepared_.emplace(name);
  }
  return true;
}

// Postgres writes to an idle connection only to say that it is closing it.
bool Connection::IsAlive() const {
  pollfd readable = {.fd = link_.sock(), .events = POLLIN};
  return link_.is_open() && poll(&readable, 1, 0) == 0;
}

// A cancel request would need a new connection, which an overloaded Postgres may not accept.
void Connection::Abort() const { shutdown(socket_, SHUT_RDWR); }

}  // namespace cogd::storage
