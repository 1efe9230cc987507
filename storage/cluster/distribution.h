#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"

// Spreads the tables of courses over the nodes of Citus, each course's rows on one node.
namespace cogd::storage {

bool IsDistributed(Transaction& transaction);

// Also spreads the tables that were added since it last ran. FAILED_PRECONDITION without Citus.
absl::Status Distribute(Transaction& transaction);

// Changes whenever courses move to another node. It is empty unless the database is distributed.
absl::StatusOr<std::string> DescribePlacements(Database& database);

}  // namespace cogd::storage
