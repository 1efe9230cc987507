#include "server/lti/users.h"

#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <nlohmann/json.hpp>

namespace cogd::lti {

ClassRole RoleInClass(const nlohmann::json& roles) {
  std::set<std::string, std::less<>> names;
  for (const nlohmann::json& each : roles) {
    const auto role = each.get<std::string>();
    std::string_view name = role;
    // A role may also be given by its short name.
    if (absl::ConsumePrefix(&name, "http://purl.imsglobal.org/vocab/lis/v2/membership")) {
      name = name.substr(name.empty() ? 0 : 1);
    }
    names.emplace(name);
  }
  if (names.contains("Instructor")) return ClassRole::kInstructor;
  // Open edX calls a student who moderates a forum both a learner and an assistant.
  if (names.contains("Learner")) return ClassRole::kLearner;
  return names.contains("Instructor#TeachingAssistant") ? ClassRole::kInstructor : ClassRole::kNone;
}

std::string User::StudentId(v1::Platform::StudentKey key) const {
  if (key == v1::Platform::STUDENT_KEY_EMAIL) return absl::AsciiStrToLower(email);
  return key == v1::Platform::STUDENT_KEY_SOURCEDID ? sourcedid : sub;
}

std::string TextIn(const nlohmann::json& object, std::string_view name) {
  const auto found = object.find(name);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

}  // namespace cogd::lti
