#include "server/lti/launch.h"

#include <algorithm>
#include <set>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <jwt-cpp/traits/nlohmann-json/defaults.h>

#include "web/fetch.h"

namespace cogd::lti {
namespace {

using nlohmann::json;
using Decoded = jwt::decoded_jwt<jwt::traits::nlohmann_json>;

constexpr size_t kClockSkewSeconds = 60;
constexpr absl::Duration kKeyLifetime = absl::Minutes(10);
// Anybody can send a launch with an unknown key, and must not make cogd flood the platform.
constexpr absl::Duration kMinTimeBetweenFetches = absl::Seconds(1);

absl::StatusOr<std::map<std::string, std::string>> FetchKeys(const std::string& url) try {
  ABSL_ASSIGN_OR_RETURN(
      const WebReply reply,
      Fetch({.url = url, .max_bytes = 256 << 10, .deadline = absl::Now() + absl::Seconds(5)}));
  std::map<std::string, std::string> keys;
  const json set = json::parse(reply.body);
  for (const json& key : set.at("keys")) {
    if (TextIn(key, "kty") != "RSA" || TextIn(key, "use") == "enc") continue;
    keys[TextIn(key, "kid")] =
        jwt::helper::create_public_key_from_rsa_components(TextIn(key, "n"), TextIn(key, "e"));
  }
  return keys;
} catch (const std::exception&) {
  return absl::UnavailableError(url + " is not a set of keys");
}

std::string ClaimName(std::string_view name) {
  return absl::StrCat("https://purl.imsglobal.org/spec/lti/claim/", name);
}

// What is wrong with the token, by OpenID Connect's rules, or nothing. The library has checked the
// signature and the times.
std::string FaultAsToken(const Decoded& token, const json& claims, const Login& login) {
  const v1::Platform& settings = login.platform->settings;
  if (TextIn(claims, "iss") != settings.issuer()) return "is from another issuer";
  if (!token.has_audience() || token.get_audience() != std::set{settings.client_id()} ||
      claims.value("azp", settings.client_id()) != settings.client_id()) {
    return "is for another client";
  }
  if (absl::Now() - absl::FromChrono(token.get_issued_at()) > kLoginLifetime) return "is too old";
  return TextIn(claims, "nonce") == login.nonce ? "" : "belongs to another login";
}

// The same by LTI's rules.
std::string FaultAsLaunch(const json& claims, const Login& login) {
  const auto text = [&](std::string_view name) { return TextIn(claims, ClaimName(name)); };
  if (text("version") != "1.3.0") return "is not of LTI 1.3.0";
  if (text("message_type") != "LtiResourceLinkRequest") return "is not that of a resource link";
  if (std::ranges::count(login.platform->settings.deployment_ids(), text("deployment_id")) == 0) {
    return absl::StrCat("is from the deployment \"",
                        absl::CHexEscape(text("deployment_id").substr(0, 100)),
                        "\", which is not registered");
  }
  if (text("target_link_uri") != login.target_link_uri) return "has another target than its login";
  if (TextIn(claims.value(ClaimName("resource_link"), json()), "id").empty())
    return "has no resource link";
  if (!claims.value(ClaimName("roles"), json()).is_array()) return "has no roles";
  return TextIn(claims, "sub").empty() ? "is anonymous" : "";
}

Launch LaunchOf(const json& claims) {
  const json context = claims.value(ClaimName("context"), json());
  const json roster =
      claims.value("https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", json());
  return {.role = RoleInClass(claims.at(ClaimName("roles"))),
          .user = {TextIn(claims, "sub"), TextIn(claims, "email"),
                   TextIn(claims.value(ClaimName("lis"), json()), "person_sourcedid")},
          .class_id = TextIn(context, "id"),
          .class_name = TextIn(context, context.contains("title") ? "title" : "label"),
          .roster_url = TextIn(roster, "context_memberships_url")};
}

absl::Status Refusal(std::string_view fault) {
  return absl::UnauthenticatedError(absl::StrCat("the launch ", fault));
}

}  // namespace

absl::StatusOr<std::string> LaunchReader::FindKey(const std::string& url,
                                                  const std::string& key_id) {
  KeySet set;
  {
    const absl::MutexLock lock(mutex_);
    set = key_sets_[url];
  }
  const absl::Duration age = absl::Now() - set.fetched_at;
  if (age > (set.pem_by_id.contains(key_id) ? kKeyLifetime : kMinTimeBetweenFetches)) {
    ABSL_ASSIGN_OR_RETURN(set.pem_by_id, FetchKeys(url));
    set.fetched_at = absl::Now();
    const absl::MutexLock lock(mutex_);
    key_sets_[url] = set;
  }
  if (set.pem_by_id.contains(key_id)) return set.pem_by_id[key_id];
  return Refusal("is signed with a key that the platform does not publish");
}

absl::StatusOr<Launch> LaunchReader::Read(const Login& login, const std::string& id_token) try {
  const Decoded token = jwt::decode(id_token);
  ABSL_ASSIGN_OR_RETURN(const std::string key,
                        FindKey(login.platform->settings.keys_url(), token.get_key_id()));
  if (!token.has_expires_at() || !token.has_issued_at()) {
    return Refusal("lacks the claim exp or iat");
  }
  std::error_code error;
  jwt::verify()
      .allow_algorithm(jwt::algorithm::rs256(key))
      .leeway(kClockSkewSeconds)
      .expires_at_leeway(0)
      .verify(token, error);
  if (error == jwt::error::token_verification_error::token_expired) {
    return Refusal("has expired, or the platform's clock is wrong");
  }
  if (error) return Refusal("has a wrong signature");
  const json claims = token.get_payload_json();
  for (const std::string& fault :
       {FaultAsToken(token, claims, login), FaultAsLaunch(claims, login)}) {
    if (!fault.empty()) return Refusal(fault);
  }
  return LaunchOf(claims);
} catch (const std::exception&) {
  return Refusal("is not a well-formed token");
}

}  // namespace cogd::lti
