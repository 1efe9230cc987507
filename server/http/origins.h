#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

namespace cogd {

// Keeps other sites' pages from using a visitor's browser to reach the server.
struct OriginRules {
  std::vector<std::string> allowed_origins;
  bool is_loopback = true;
  bool has_tls = false;
  bool requires_tokens = false;

  // Returns PERMISSION_DENIED unless a request may have these headers. An absent one is empty.
  absl::Status Check(std::string_view host, std::string_view origin) const;
};

// Whether this is SCHEME://HOST or SCHEME://HOST:PORT, written as a browser would send it.
bool IsOrigin(std::string_view text);

}  // namespace cogd
