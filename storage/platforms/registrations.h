#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "storage/postgres/database.h"

// The platforms that may launch the console by LTI.
namespace cogd::storage {

struct Registration {
  std::string course_id;
  std::string platform_id;
  std::string bytes;  // A cogd.v1.Platform.
  std::string private_key;
};

// A platform that is registered already keeps its key.
absl::Status WriteRegistration(Database& database, const Registration& registration);
absl::Status DeleteRegistration(Database& database, int64_t course_key,
                                std::string_view platform_id);
// Of one course, or without an id, of all.
absl::StatusOr<std::vector<Registration>> ListRegistrations(Database& database,
                                                            std::string_view course_id = "");

// Returns false if the nonce has been used before. It is remembered for `lifetime` at least.
absl::StatusOr<bool> UseNonce(Database& database, std::string_view course_id,
                              std::string_view nonce, absl::Duration lifetime);

}  // namespace cogd::storage
