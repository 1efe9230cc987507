#pragma once

#include <string_view>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"
#include "storage/responses/insertion.h"

namespace cogd::storage {

// Gives a final outcome to each response that `so_far` has as conflicting. In one commit, it stores
// those that are new, applies regrades, and notes who sent a stored response again.
absl::StatusOr<Receipt> Settle(Database& database, std::string_view course_id, Batch batch,
                               const Receipt& so_far);

}  // namespace cogd::storage
