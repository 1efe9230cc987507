#include "server/lti/roster.h"

#include <algorithm>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "server/lti/signing.h"
#include "server/lti/users.h"
#include "validation/checks.h"
#include "web/fetch.h"
#include "web/urls.h"

namespace cogd::lti {
namespace {

constexpr absl::Duration kMaxRosterTime = absl::Seconds(15);
constexpr size_t kMaxRosterBytes = 16 << 20;  // Of all pages together.

absl::StatusOr<std::string> FetchAccess(const Platform& platform, absl::Time deadline) {
  const Form form = {
      {"grant_type", "client_credentials"},
      {"client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"},
      {"client_assertion", SignAssertion(platform)},
      {"scope", "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"}};
  ABSL_ASSIGN_OR_RETURN(const WebReply reply, Fetch({.url = platform.settings.token_url(),
                                                     .max_bytes = 64 << 10,
                                                     .deadline = deadline,
                                                     .form = FormText(form)}));
  std::string token = TextIn(nlohmann::json::parse(reply.body), "access_token");
  if (!token.empty() && std::ranges::all_of(token, absl::ascii_isgraph)) return token;
  return absl::UnavailableError("the platform gave no access token");
}

absl::Status AddLearners(const Platform& platform, const nlohmann::json& page, Learners& learners) {
  for (const nlohmann::json& member : page.at("members")) {
    const std::string status = TextIn(member, "status");
    if ((!status.empty() && status != "Active") ||
        RoleInClass(member.at("roles")) != ClassRole::kLearner)
      continue;
    const nlohmann::json& sub = member.at("user_id");  // Moodle may send a number.
    const User user{sub.is_string() ? sub.get<std::string>() : sub.dump(), TextIn(member, "email"),
                    TextIn(member, "lis_person_sourcedid")};
    std::string id = user.StudentId(platform.settings.student_key());
    if (CheckId("", id).ok()) {
      learners.student_ids.push_back(std::move(id));
    } else {
      ++learners.without_id;
    }
  }
  return CheckGroupSize("of the class", std::ssize(learners.student_ids));
}

}  // namespace

absl::StatusOr<Learners> FetchRoster(const Platform& platform, std::string url) try {
  static constexpr LazyRE2 kNext = {R"(<([^>]*)>[^,<]*;\s*rel="?next\b)"};
  const absl::Time deadline = absl::Now() + kMaxRosterTime;
  ABSL_ASSIGN_OR_RETURN(const std::string access, FetchAccess(platform, deadline));
  WebRequest request{
      .url = std::move(url),
      .max_bytes = kMaxRosterBytes,
      .deadline = deadline,
      .headers = {"Authorization: Bearer " + access,
                  "Accept: application/vnd.ims.lti-nrps.v2.membershipcontainer+json"}};
  Learners learners;
  for (bool has_more = true; has_more;) {
    if (!platform.Serves(request.url)) {
      return absl::FailedPreconditionError("the roster is on a host that is not registered");
    }
    if (absl::Now() > deadline) return absl::UnavailableError("the roster takes too long");
    ABSL_ASSIGN_OR_RETURN(const WebReply page, Fetch(request));
    request.max_bytes -= std::min(request.max_bytes, page.body.size());
    ABSL_RETURN_IF_ERROR(AddLearners(platform, nlohmann::json::parse(page.body), learners));
    has_more = RE2::PartialMatch(page.links, *kNext, &request.url);
  }
  if (!learners.student_ids.empty() || learners.without_id == 0) return learners;
  return absl::FailedPreconditionError(
      "the roster has no learner with the claim that serves as a student's id");
} catch (const nlohmann::json::exception&) {
  return absl::UnavailableError("the platform's reply is not as Names and Roles defines it");
}

}  // namespace cogd::lti
