#include "storage/database.h"

#include <exception>
#include <utility>

#include <absl/status/status_macros.h>

#include "storage/connection.h"
#include "storage/failures.h"
#include "storage/pool.h"

namespace cogd::storage {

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
  try {
    work(*checkout.connection);
  } catch (const std::exception& error) {
    status = DescribeFailure(error, !checkout.connection->link().is_open());
  }
  return pool_->Release(checkout, status);
}

PoolUse Database::MeasureUse() const { return pool_->MeasureUse(); }

}  // namespace cogd::storage
