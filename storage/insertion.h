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

// Both functions store, in one commit, the responses whose event ids are new, and report the others
// as conflicting. Each batch that stores a response raises the watermark by one.

// Takes one round trip.
absl::StatusOr<std::vector<Receipt>> InsertBatches(Database& database, std::string_view course_id,
                                                   std::span<const Batch> batches);
// Uses COPY, unless an event id turns out to be stored already.
absl::StatusOr<Receipt> CopyBatch(Database& database, std::string_view course_id, Batch batch);

}  // namespace cogd::storage
