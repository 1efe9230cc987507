#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"
#include "storage/responses/responses.h"
#include "validation/regrading.h"

namespace cogd::storage {

using Batch = std::span<const ResponseEvent>;

// Smaller batches cost less as one statement.
inline constexpr size_t kMinRowsToCopy = 200;

struct Receipt {
  std::vector<EventOutcome> outcomes;  // By response.
  int64_t watermark;
};

// Stores the responses that are plainly new, in one round trip and one commit, and reports the
// others as conflicting. Each batch that stores a response raises the watermark by one. ABORTED if
// it stored nothing because that needs more care; Settle then does the work.
absl::StatusOr<std::vector<Receipt>> InsertBatches(Database& database, std::string_view course_id,
                                                   std::span<const Batch> batches);

// Stores the responses at `places` with COPY. ABORTED if an event id is taken.
absl::Status CopyResponses(Transaction& transaction, int64_t course_key, int64_t stamp, Batch batch,
                           std::vector<int> places);

}  // namespace cogd::storage
