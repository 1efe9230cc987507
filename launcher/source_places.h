#pragma once

#include <string>
#include <string_view>

namespace cogd {

// LibTorch's errors may name a line of its source code, which tells a caller nothing.
std::string WithoutSourcePlaces(std::string_view error);

}  // namespace cogd
