#include "server/http/origins.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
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

}  // namespace

absl::Status OriginRules::Check(std::string_view host, std::string_view origin) const {
  const std::string name = absl::AsciiStrToLower(host);
  const bool is_local_name = RE2::FullMatch(name, *kLoopbackHost);
  const auto is_of_host = [&](std::string_view each) { return IsOriginOf(each, name, has_tls); };
  if (is_loopback && !is_local_name && std::ranges::none_of(allowed_origins, is_of_host)) {
    return absl::PermissionDeniedError(
        absl::StrCat("this server listens on loopback, and refuses the Host \"", host,
                     "\"; use localhost, or name the site with --http-allow-origin"));
  }
  if (origin.empty() || std::ranges::count(allowed_origins, origin) > 0) return absl::OkStatus();
  // Any site can point its own name at this server (DNS rebinding), but it gets no token and no
  // certificate that way.
  const bool is_own_name =
      is_local_name || has_tls || requires_tokens || RE2::FullMatch(name, *kNumericHost);
  if (is_own_name && is_of_host(origin)) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat(
      "pages from the Origin \"", origin, "\" may not call this server; see --http-allow-origin"));
}

bool IsOrigin(std::string_view text) {
  static constexpr LazyRE2 kOrigin = {
      R"([a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:\d+)?)"};
  static constexpr LazyRE2 kDefaultPort = {"http://.*:80|https://.*:443"};
  return RE2::FullMatch(text, *kOrigin) && !RE2::FullMatch(text, *kDefaultPort);
}

}  // namespace cogd
