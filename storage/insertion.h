#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/database.h"
#include "storage/responses.h"
#include "validation/regrading.h"

namespace cogd::storage {

using Batch = std::span<const ResponseEvent>;

struct Receipt {
  std::vector<EventOutcome> outcomes;  // By response.
  int64_t watermark;
};

// Both store, in one commit, the responses whose event ids are not taken, and call the others
// conflicting. Each batch that stores any raises the watermark by one.

// In one round trip.
absl::StatusOr<std::vector<Receipt>> InsertBatches(Database& database, std::string_view course_id,
                                                   std::span<const Batch> batches);
// Through COPY, unless an event id turns out to be stored already.
absl::StatusOr<Receipt> CopyBatch(Database& database, std::string_view course_id, Batch batch);

}  // namespace cogd::storage
