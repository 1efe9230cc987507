#pragma once

#include <cstdint>

#include <absl/status/status.h>
#include <absl/time/time.h>

#include "storage/postgres/database.h"

namespace cogd::storage {

// A database that has been distributed over the nodes of Citus stays so.
enum class Layout : uint8_t { kAsItIs, kDistributed };

// Brings the schema up to date, in one transaction. Any number of processes may do so at once.
// A schema that is up to date is only read. FAILED_PRECONDITION if a later release has already
// taken the schema further, or the role may not change it.
// While other transactions hold the tables, it tries again for as long as `patience` lasts, and
// lets other calls through in between. After that it gives DEADLINE_EXCEEDED.
absl::Status Migrate(Database& database, absl::Duration patience = absl::Minutes(10),
                     Layout layout = Layout::kAsItIs);

// Whether cogd has ever used the database.
absl::StatusOr<bool> HasSchema(Database& database);

// Logs a warning if Postgres would quote students' rows in its own log.
absl::Status WarnOfVerboseErrors(Database database);

}  // namespace cogd::storage
