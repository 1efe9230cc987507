#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cogd/v1/platform.pb.h"
#include "storage/platforms/registrations.h"

namespace cogd::lti {

struct Platform {
  std::string course_id;
  v1::Platform settings;
  std::string private_key;

  // `page` is login, launch or keys.
  std::string UrlOf(std::string_view page) const;
  // Whether the address is on one of the hosts that were registered.
  bool Serves(const std::string& url) const;
  std::vector<std::string> FrameOrigins() const;
};

using PlatformsByCourse = std::map<std::string, std::vector<Platform>, std::less<>>;

absl::Status CheckPlatform(const v1::Platform& settings);
absl::StatusOr<PlatformsByCourse> ReadPlatforms(storage::Database& database,
                                                std::string_view course_id = "");

}  // namespace cogd::lti
