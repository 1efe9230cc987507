#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/status/status.h>

#include "cli/client/client.h"
#include "cli/files/checked_responses.h"

namespace cogd {

struct ImportTally {
  int64_t accepted = 0;
  int64_t duplicate = 0;
  int64_t conflicting = 0;
  int64_t rejected = 0;
  std::optional<int64_t> done_line;  // Once a batch is stored, the good rows up to this line are.
};

using ShowSent = absl::FunctionRef<void(std::string_view stage, double done)>;

// What the server says against a row joins the responses' faults.
// The tally is the server's, so it lacks the rows that were found to be bad or copies before.
absl::Status SendResponses(const Client& client, const std::string& course_id, int64_t import_id,
                           CheckedResponses& responses, ImportTally& tally, ShowSent show);

}  // namespace cogd
