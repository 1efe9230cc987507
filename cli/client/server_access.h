#pragma once

#include <string>

#include <absl/time/time.h>

#include "messages/default_address.h"

namespace cogd {

// A server's address, and the credentials for it.
struct ServerAccess {
  std::string address = kDefaultAddress;
  std::string token;
  bool uses_tls = false;  // Setting any of the PEM fields below also turns TLS on.
  std::string authority;
  std::string certificate;
  std::string key;
  absl::Duration timeout = absl::Minutes(10);  // How long a call may wait for its reply.
};

}  // namespace cogd
