#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "cli/files/course_files.h"
#include "model/course/response.h"

namespace cogd {

// Reads times in the spellings that docs/files.md lists. A time without a zone is UTC.
class TimeParser {
 public:
  explicit TimeParser(DateOrder order);

  // A blank cell or NA gives an empty optional.
  absl::StatusOr<std::optional<absl::Time>> Parse(std::string_view column, std::string_view cell);
  // Also checks that cogd can hold the time. A blank cell gives a time that is not given.
  absl::StatusOr<ResponseTime> ParseResponseTime(std::string_view column, std::string_view cell);

 private:
  struct Spelling {
    std::string format;
    std::string rival;  // If this one fits too and gives another time, the cell is ambiguous.
  };

  void AddDate(std::string_view date, std::string_view rival = "");

  std::vector<Spelling> spellings_;
  size_t last_used_ = 0;  // Tried first, since a file mostly keeps to one spelling.
};

// Reads a time from the command line, in microseconds since 1970. It may also be the word "now".
absl::StatusOr<int64_t> ParseTimeArgument(std::string_view text);

}  // namespace cogd
