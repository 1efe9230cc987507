#pragma once

#include <string>

#include "server/rpc/server.h"

namespace cogd {

// Where a server is, and what to show it.
struct ServerAccess {
  std::string address = kDefaultAddress;
  std::string token;
  bool uses_tls = false;  // Any of the rest, which are in PEM, implies it.
  std::string authority;
  std::string certificate;
  std::string key;
};

}  // namespace cogd
