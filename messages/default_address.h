#pragma once

namespace cogd {

// Where a server listens and a client calls, unless they are told otherwise.
inline constexpr const char* kDefaultAddress = "127.0.0.1:50051";

}  // namespace cogd
