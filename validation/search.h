#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

// How people look for ids, names and texts. All text is UTF-8.
namespace cogd {

// A regular expression for each word of a query, which RE2 and Postgres read alike. It finds the
// word in any letter case, with any accents, and with or without hyphens.
absl::StatusOr<std::vector<std::string>> SearchPatterns(std::string_view query);

// Sorts, as bytes, without regard to case and accents, and with 2 before 10. It has at most
// kMaxIdBytes, so very long texts may share one.
std::string NaturalKey(std::string_view text);

}  // namespace cogd
