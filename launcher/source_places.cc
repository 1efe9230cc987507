#include "launcher/source_places.h"

#include <regex>

namespace cogd {

std::string WithoutSourcePlaces(std::string_view error) {
  constexpr size_t kMaxBytes = 1000;  // std::regex takes stack for each byte of a match.
  static const std::regex place(R"re(( at )?"?[\w./+-]+\.(c|cc|cpp|cu|cuh|h|hpp)"?:\d+)re");
  return std::regex_replace(std::string(error.substr(0, kMaxBytes)), place, "");
}

}  // namespace cogd
