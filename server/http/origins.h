#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "server/http/exchange.h"

namespace cogd {

// Keeps other sites' pages from using a visitor's browser to reach the server.
struct OriginRules {
  std::vector<std::string> allowed_origins;
  bool is_loopback = true;
  bool has_tls = false;
  bool requires_tokens = false;

  // Returns PERMISSION_DENIED unless a request may have these headers. An absent one is empty.
  absl::Status Check(std::string_view host, std::string_view origin,
                     bool is_from_own_page = false) const;
};

// Whether a browser's page sent the request to the page's own origin. Behind a proxy, Host may not
// show that.
bool IsFromOwnPage(const Exchange& exchange);

// Whether this is SCHEME://HOST or SCHEME://HOST:PORT, written as a browser would send it.
bool IsOrigin(std::string_view text);

}  // namespace cogd
