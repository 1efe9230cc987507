#pragma once

#include <optional>
#include <string_view>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

// The values in the cells of input files. A blank cell gives an empty optional.
namespace cogd {

// Takes a decimal point or comma, and true or false for 1 or 0.
absl::StatusOr<std::optional<double>> ParseNumber(std::string_view column, std::string_view cell);

// Takes ISO 8601, with a T or a space. A time without a zone is UTC.
absl::StatusOr<std::optional<absl::Time>> ParseTime(std::string_view column, std::string_view cell);

}  // namespace cogd
