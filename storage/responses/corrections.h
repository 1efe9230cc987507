#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"
#include "storage/responses/responses.h"

namespace cogd::storage {

struct Correction {
  int64_t response_count;
  int64_t watermark;
};

// If `event_ids` is empty, the filter alone selects the responses.
absl::StatusOr<Correction> VoidResponses(Database& database, std::string_view course_id,
                                         const ResponseFilter& filter,
                                         const std::vector<std::string>& event_ids);

// Gives the full score to the exercise's responses with one of these choices, and 0 to those with
// another. FAILED_PRECONDITION if one of them was never chosen, since it is probably mistyped.
absl::StatusOr<Correction> RegradeByChoice(Database& database, std::string_view course_id,
                                           std::string_view exercise_id,
                                           const std::vector<std::string>& right_choices);

}  // namespace cogd::storage
