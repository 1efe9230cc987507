#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"
#include "storage/responses/responses.h"

namespace cogd::storage {

struct Voiding {
  int64_t response_count;
  int64_t watermark;
};

// If `event_ids` is empty, the filter alone selects the responses.
absl::StatusOr<Voiding> VoidResponses(Database& database, std::string_view course_id,
                                      const ResponseFilter& filter,
                                      const std::vector<std::string>& event_ids);

}  // namespace cogd::storage
