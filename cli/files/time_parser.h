#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "cli/files/course_files.h"
#include "model/course/response.h"

namespace cogd {

// Reads a time in one of the spellings that docs/importing.md lists. A blank cell or NA gives a
// time that is not given. `zone` is what another cell of the row says about the time zone.
absl::StatusOr<ResponseTime> ParseTime(std::string_view column, std::string_view cell,
                                       const TimeOptions& options, std::string_view zone = "");

// Takes UTC or a name such as Europe/Paris, but no abbreviation, since those are ambiguous.
std::optional<absl::TimeZone> FindTimeZone(std::string_view name);

// Reads a time from the command line, in microseconds since 1970. It may also be the word "now".
absl::StatusOr<int64_t> ParseTimeArgument(std::string_view text);

}  // namespace cogd
