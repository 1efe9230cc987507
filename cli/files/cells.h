#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/tables/missing_values.h"

// The values in the cells of input files. A blank cell gives an empty optional.
namespace cogd {

// Takes a decimal point or comma, and true or false for 1 or 0.
absl::StatusOr<std::optional<double>> ParseNumber(std::string_view column, std::string_view cell);

// Takes numbers with spaces or commas between them, which may be in square brackets.
absl::StatusOr<std::vector<float>> ParseEmbedding(std::string_view cell);

absl::Status BadCell(std::string_view column, std::string_view cell, std::string_view fault);

}  // namespace cogd
