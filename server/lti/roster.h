#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "server/lti/platform.h"

namespace cogd::lti {

// The student ids of a class's active learners, by Names and Roles.
absl::StatusOr<std::vector<std::string>> FetchRoster(const Platform& platform, std::string url);

}  // namespace cogd::lti
