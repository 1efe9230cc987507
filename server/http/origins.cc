#include "server/http/origins.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

namespace cogd {
namespace {

// Each matches a host and its optional port.
constexpr LazyRE2 kLoopbackHost = {R"((localhost|127(\.\d+){3}|\[::1\])(:\d+)?)"};
constexpr LazyRE2 kNumericHost = {R"((\d+(\.\d+){3}|\[[0-9a-f:.]+\])(:\d+)?)"};

bool IsOriginOf(std::string_view origin, std::string_view host, bool has_tls) {
  // Without TLS of its own, the server may be behind a proxy that has it.
  return origin == absl::StrCat("https://", host) ||
         (!has_tls && origin == absl::StrCat("http://", host));
}

// Any site can point its own name at this server or its proxy (DNS rebinding), but it gets no
// certificate that way.
bool MayBeRebound(std::string_view origin) {
  if (origin.starts_with("https://")) return false;
  const std::string_view host = absl::StripPrefix(origin, "http://");
  return !RE2::FullMatch(host, *kLoopbackHost) && !RE2::FullMatch(host, *kNumericHost);
}

}  // namespace

absl::Status OriginRules::Check(std::string_view host, std::string_view origin,
                                bool is_from_own_page) const {
  const bool is_allowed = std::ranges::count(allowed_origins, origin) > 0;
  if (is_from_own_page && IsOrigin(origin)) {
    // A page that has come by DNS rebinding has no token either.
    if (is_allowed || requires_tokens || !MayBeRebound(origin)) return absl::OkStatus();
    return absl::PermissionDeniedError(absl::StrCat(
        "without HTTPS or tokens, this server cannot tell \"", origin,
        "\" from another site that points its name here; use one of them, or start it with "
        "--http-allow-origin ",
        origin));
  }
  const std::string name = absl::AsciiStrToLower(host);
  const auto is_of_host = [&](std::string_view each) { return IsOriginOf(each, name, has_tls); };
  const bool is_local_name = RE2::FullMatch(name, *kLoopbackHost);
  if (is_loopback && !is_local_name && std::ranges::none_of(allowed_origins, is_of_host)) {
    return absl::PermissionDeniedError(
        absl::StrCat("this server listens on loopback, and refuses the Host \"", host,
                     "\"; use localhost, or name the site with --http-allow-origin"));
  }
  if (origin.empty() || is_allowed) return absl::OkStatus();
  const bool is_own_name =
      is_local_name || has_tls || requires_tokens || RE2::FullMatch(name, *kNumericHost);
  if (is_own_name && is_of_host(origin)) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat(
      "pages from the Origin \"", origin, "\" may not call this server; see --http-allow-origin"));
}

bool IsFromOwnPage(const Exchange& exchange) {
  const std::string_view site = exchange.Header("sec-fetch-site");
  // Over plain HTTP, browsers send that header only to loopback. So the console adds one, which
  // another site's page could send only after a preflight that the rules refuse.
  return site.empty() ? !exchange.Header("cogd-same-origin").empty() : site == "same-origin";
}

bool IsOrigin(std::string_view text) {
  static constexpr LazyRE2 kOrigin = {
      R"([a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:\d+)?)"};
  static constexpr LazyRE2 kDefaultPort = {"http://.*:80|https://.*:443"};
  return RE2::FullMatch(text, *kOrigin) && !RE2::FullMatch(text, *kDefaultPort);
}

}  // namespace cogd
