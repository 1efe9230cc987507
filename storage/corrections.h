#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/database.h"
#include "storage/insertion.h"
#include "storage/responses.h"

// Changes responses that are stored.
namespace cogd::storage {

// Decides the responses that an insertion called conflicting, and stores the regrades among them.
absl::Status SettleRepeats(Database& database, std::string_view course_id, Batch batch,
                           Receipt& receipt);

struct Voiding {
  int64_t response_count;
  int64_t watermark;
};

// No `event_ids` match all.
absl::StatusOr<Voiding> VoidResponses(Database& database, std::string_view course_id,
                                      const ResponseFilter& filter,
                                      const std::vector<std::string>& event_ids);

}  // namespace cogd::storage
