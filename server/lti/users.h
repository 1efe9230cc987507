#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "cogd/v1/platform.pb.h"

// What a launch and a roster both say of a user.
namespace cogd::lti {

enum class ClassRole : uint8_t { kNone, kLearner, kInstructor };

// Only roles in the class count, since a school's teacher may be a learner in this one.
ClassRole RoleInClass(const nlohmann::json& roles);

struct User {
  std::string sub;
  std::string email;
  std::string sourcedid;

  // Empty if the platform has not sent that claim.
  std::string StudentId(v1::Platform::StudentKey key) const;
};

// Empty unless `object` has a text of that name.
std::string TextIn(const nlohmann::json& object, std::string_view name);

}  // namespace cogd::lti
