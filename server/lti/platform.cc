#include "server/lti/platform.h"

#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "validation/checks.h"
#include "validation/errors.h"
#include "validation/records.h"
#include "web/urls.h"

namespace cogd::lti {
namespace {

constexpr int kMaxListed = 100;

// The pattern also keeps an origin from saying more than itself in a Content-Security-Policy.
bool IsSafeOrigin(std::string_view origin) {
  static constexpr LazyRE2 kSafe = {
      R"((https://[a-z0-9_.-]+|http://(localhost|127(\.\d+){3}))(:\d+)?)"};
  return RE2::FullMatch(origin, *kSafe);
}

absl::Status CheckAddress(std::string_view field, const std::string& url) {
  ABSL_RETURN_IF_ERROR(CheckText(field, url, kMaxUrlBytes));
  if (IsSafeOrigin(OriginOf(url)) && url.find('#') == std::string::npos) return absl::OkStatus();
  return BadField(
      field,
      absl::StrCat("\"", url,
                   "\" must be an address that starts with https://, or with http:// on loopback"));
}

}  // namespace

std::string Platform::UrlOf(std::string_view page) const {
  return absl::StrCat(absl::StripSuffix(settings.tool_url(), "/"), "/lti/",
                      PercentEncoded(course_id), "/", page);
}

bool Platform::Serves(const std::string& url) const {
  const std::string origin = OriginOf(url);
  return IsSafeOrigin(origin) &&
         (origin == OriginOf(settings.token_url()) || origin == OriginOf(settings.keys_url()) ||
          origin == OriginOf(settings.auth_url()) || origin == OriginOf(settings.issuer()));
}

std::vector<std::string> Platform::FrameOrigins() const {
  std::vector<std::string> origins = {OriginOf(settings.issuer()), OriginOf(settings.auth_url())};
  for (const std::string& each : settings.frame_origins()) origins.push_back(OriginOf(each));
  return origins;
}

absl::Status CheckPlatform(const v1::Platform& settings) {
  static constexpr LazyRE2 kId = {R"([\w-]{1,32})"};
  if (!RE2::FullMatch(settings.platform_id(), *kId)) {
    return BadField("platform_id", "must be 1 to 32 letters, digits, hyphens and underscores");
  }
  ABSL_RETURN_IF_ERROR(CheckId("client_id", settings.client_id()));
  ABSL_RETURN_IF_ERROR(
      CheckRange("the number of deployment_ids", settings.deployment_ids_size(), 1, kMaxListed));
  for (const std::string& id : settings.deployment_ids()) {
    ABSL_RETURN_IF_ERROR(CheckId("deployment_ids", id));
  }
  ABSL_RETURN_IF_ERROR(CheckAddress("issuer", settings.issuer()));
  ABSL_RETURN_IF_ERROR(CheckAddress("auth_url", settings.auth_url()));
  ABSL_RETURN_IF_ERROR(CheckAddress("keys_url", settings.keys_url()));
  ABSL_RETURN_IF_ERROR(CheckAddress("tool_url", settings.tool_url()));
  if (!settings.token_url().empty()) {
    ABSL_RETURN_IF_ERROR(CheckAddress("token_url", settings.token_url()));
  }
  ABSL_RETURN_IF_ERROR(CheckCount("frame_origins", settings.frame_origins_size(), kMaxListed));
  for (const std::string& origin : settings.frame_origins()) {
    ABSL_RETURN_IF_ERROR(CheckAddress("frame_origins", origin));
  }
  if (settings.student_key() == v1::Platform::STUDENT_KEY_UNSPECIFIED ||
      !v1::Platform::StudentKey_IsValid(settings.student_key())) {
    return BadField("student_key", "must say which claim is a student's id");
  }
  return absl::OkStatus();
}

absl::StatusOr<PlatformsByCourse> ReadPlatforms(storage::Database& database,
                                                std::string_view course_id) {
  ABSL_ASSIGN_OR_RETURN(std::vector<storage::Registration> stored,
                        storage::ListRegistrations(database, course_id));
  PlatformsByCourse platforms;
  for (storage::Registration& each : stored) {
    Platform platform{.course_id = each.course_id, .private_key = std::move(each.private_key)};
    if (!platform.settings.ParseFromString(each.bytes)) {
      return absl::DataLossError("a platform's registration is damaged");
    }
    platforms[each.course_id].push_back(std::move(platform));
  }
  return platforms;
}

}  // namespace cogd::lti
