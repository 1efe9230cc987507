#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "server/lti/platform.h"

namespace cogd::lti {

// A class's active learners.
struct Learners {
  std::vector<std::string> student_ids;
  int without_id = 0;
};

// By Names and Roles.
absl::StatusOr<Learners> FetchRoster(const Platform& platform, std::string url);

}  // namespace cogd::lti
