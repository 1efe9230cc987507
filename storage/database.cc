#include "storage/database.h"

#include <exception>
#include <string_view>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "storage/connection.h"
#include "storage/pool.h"

namespace cogd::storage {
namespace {

bool IsTransient(const pqxx::failure& error) {
  // The classes of SQLSTATE for a lost connection, a deadlock, exhausted resources and a shutdown.
  const std::string_view kind = error.sqlstate().substr(0, 2);
  return error.poisons_connection() || kind == "08" || kind == "40" || kind == "53" || kind == "57";
}

absl::Status Describe(const std::exception& error, bool is_transient) {
  // Later lines are hints and details, which may quote a student's id.
  const std::string_view cause = error.what();
  return {
      is_transient ? absl::StatusCode::kUnavailable : absl::StatusCode::kInternal,
      absl::StrCat("database: ", absl::StripAsciiWhitespace(cause.substr(0, cause.find('\n'))))};
}

}  // namespace

Database::Database(std::string url, int max_connections)
    : pool_(std::make_shared<Pool>(std::move(url), max_connections)) {}

Database Database::With(Cancellation cancellation) const {
  Database copy = *this;
  copy.cancellation_ = std::move(cancellation);
  return copy;
}

absl::Status Database::Use(absl::FunctionRef<void(Connection&)> work) {
  Pool::Checkout checkout{.owner = this};
  ABSL_RETURN_IF_ERROR(pool_->Acquire(checkout));
  absl::Status status;
  const auto is_lost = [&] { return checkout.connection && !checkout.connection->link.is_open(); };
  try {
    if (checkout.connection == nullptr || !checkout.connection->IsAlive())
      pool_->Reconnect(checkout);
    work(*checkout.connection);
  } catch (const pqxx::failure& error) {
    status = Describe(error, IsTransient(error) || is_lost());
  } catch (const std::exception& error) {
    status = Describe(error, is_lost());
  }
  return pool_->Release(checkout, status);
}

PoolUse Database::MeasureUse() const { return pool_->MeasureUse(); }

}  // namespace cogd::storage
