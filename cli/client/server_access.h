#pragma once

#include <string>

#include "server/rpc/server.h"

namespace cogd {

// A server's address, and the credentials for it.
struct ServerAccess {
  std::string address = kDefaultAddress;
  std::string token;
  bool uses_tls = false;  // Setting any of the PEM fields below also turns TLS on.
  std::string authority;
  std::string certificate;
  std::string key;
};

}  // namespace cogd
