#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>

#include "cli/client/client.h"
#include "cli/files/checked_responses.h"

namespace cogd {

struct ImportTally {
  int64_t accepted = 0;
  int64_t duplicate = 0;
  int64_t conflicting = 0;
  int64_t rejected = 0;
};

// Shows progress on standard error. What the server says against a row joins the responses' faults.
// The tally is the server's, so it lacks the rows that were found bad or repeated before.
absl::StatusOr<ImportTally> SendResponses(const Client& client, const std::string& course_id,
                                          int64_t import_id, CheckedResponses& responses);

}  // namespace cogd
