#pragma once

#include <absl/status/status.h>

#include "storage/database.h"

namespace cogd::storage {

// Brings the schema up to date, in one transaction. Any number of processes may do so at once.
// A schema that is up to date is only read. FAILED_PRECONDITION if a later release has already
// taken the schema further, or the role may not change it.
absl::Status Migrate(Database& database);

}  // namespace cogd::storage
