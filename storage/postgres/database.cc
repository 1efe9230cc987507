#include "storage/postgres/database.h"

#include <exception>
#include <utility>

#include <absl/status/status_macros.h>

#include "storage/postgres/connection.h"
#include "storage/postgres/failures.h"
#include "storage/postgres/pool.h"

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
    status = DescribeFailure(error, !checkout.connection->link().is_open() ||
                                        (checkout.connection->has_citus() && HasNoCode(error)));
  }
  return pool_->Release(checkout, status);
}

PoolUse Database::MeasureUse() const { return pool_->MeasureUse(); }

std::shared_ptr<const Outage> Database::FindKnownOutage() const { return pool_->FindKnownOutage(); }

}  // namespace cogd::storage
