#include "storage/database.h"

#include <poll.h>

#include <exception>
#include <map>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "storage/connection.h"

namespace cogd::storage {
namespace {

std::unique_ptr<Connection> Connect(const std::string& url) {
  const std::map<std::string, std::string> settings = {
      {"client_encoding", "UTF8"}, {"connect_timeout", "5"}, {"fallback_application_name", "cogd"}};
  auto connection = std::make_unique<Connection>(pqxx::connection(url, settings));
  // A process that is paused inside a transaction must not hold a course's lock for ever.
  connection->link.set_session_var("idle_in_transaction_session_timeout", 60'000);
  return connection;
}

// Postgres writes to an idle connection only to say that it is closing it.
bool IsAlive(const pqxx::connection& connection) {
  pollfd socket = {.fd = connection.sock(), .events = POLLIN};
  return connection.is_open() && poll(&socket, 1, 0) == 0;
}

bool IsTransient(const pqxx::failure& error) {
  // The classes of SQLSTATE for a lost connection, a deadlock, exhausted resources and a shutdown.
  const std::string_view kind = error.sqlstate().substr(0, 2);
  return error.poisons_connection() || kind == "08" || kind == "40" || kind == "53" || kind == "57";
}

absl::Status Describe(absl::StatusCode code, std::string_view cause) {
  // Later lines are hints and details, which may quote a student's id.
  return {code, absl::StrCat("database: ",
                             absl::StripAsciiWhitespace(cause.substr(0, cause.find('\n'))))};
}

}  // namespace

Database::Database(std::string url, int max_connections)
    : url_(std::move(url)), lendable_(max_connections) {}

Database::~Database() = default;

absl::Status Database::Use(absl::FunctionRef<void(Connection&)> work) {
  std::unique_ptr<Connection> connection = Borrow();
  absl::Status status;
  try {
    if (connection == nullptr || !IsAlive(connection->link)) connection = Connect(url_);
    work(*connection);
  } catch (const pqxx::failure& error) {
    const bool is_transient = IsTransient(error) || (connection && !connection->link.is_open());
    status = Describe(is_transient ? absl::StatusCode::kUnavailable : absl::StatusCode::kInternal,
                      error.what());
  } catch (const std::exception& error) {
    status = Describe(absl::StatusCode::kInternal, error.what());
  }
  if (!status.ok()) connection.reset();  // It may be in the middle of a COPY.
  GiveBack(std::move(connection));
  return status;
}

std::unique_ptr<Connection> Database::Borrow() {
  const auto can_lend = [this] { return lendable_ > 0; };
  const absl::MutexLock lock(mutex_, absl::Condition(&can_lend));
  --lendable_;
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

void Database::GiveBack(std::unique_ptr<Connection> connection) {
  const absl::MutexLock lock(mutex_);
  ++lendable_;
  if (connection != nullptr) idle_.push_back(std::move(connection));
}

}  // namespace cogd::storage
