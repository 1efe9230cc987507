#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>

#include "cli/client/client.h"
#include "cli/files/response_file.h"

namespace cogd {

inline constexpr int kMaxListedRows = 1000;

struct ImportTally {
  int64_t accepted = 0;
  int64_t duplicate = 0;
  int64_t conflicting = 0;
  int64_t rejected = 0;
};

// Shows progress on standard error, and then lists the first rows that were not stored.
absl::StatusOr<ImportTally> SendResponses(const Client& client, const std::string& course_id,
                                          ResponseFile& file);

}  // namespace cogd
