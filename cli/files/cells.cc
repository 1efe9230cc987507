#include "cli/files/cells.h"

#include <algorithm>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "cli/tables/columns.h"
#include "validation/errors.h"

namespace cogd {

absl::Status BadCell(std::string_view column, std::string_view cell, std::string_view fault) {
  return BadField(column, absl::StrCat(Quoted(cell), " ", fault));
}

absl::StatusOr<std::optional<double>> ParseNumber(std::string_view column, std::string_view cell) {
  if (cell.size() == 1 && absl::ascii_isdigit(cell[0]))
    return cell[0] - '0';  // As most scores are.
  std::string text(absl::StripAsciiWhitespace(cell));
  if (text.empty()) return std::nullopt;
  if (absl::EqualsIgnoreCase(text, "true")) return 1.0;
  if (absl::EqualsIgnoreCase(text, "false")) return 0.0;

  const size_t comma = text.find(',');
  std::ranges::replace(text, ',', '.');
  double number = 0;
  if (!absl::SimpleAtod(text, &number)) return BadCell(column, cell, "is not a number");
  if (comma != std::string::npos && text.size() == comma + 4 && number >= 1) {
    return BadCell(column, cell,
                   "may have a decimal or a thousands comma; write it with a decimal point, or "
                   "with no separator");
  }
  return number;
}

absl::StatusOr<std::vector<float>> ParseEmbedding(std::string_view cell) {
  std::vector<float> embedding;
  if (IsMissing(cell)) return embedding;
  cell = absl::StripAsciiWhitespace(cell);
  if (cell.starts_with('[') && cell.ends_with(']')) cell = cell.substr(1, cell.size() - 2);
  for (const std::string_view part :
       absl::StrSplit(cell, absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty())) {
    if (!absl::SimpleAtof(part, &embedding.emplace_back())) {
      return BadCell("embedding", part, "is not a number; separate numbers by spaces or commas");
    }
  }
  return embedding;
}

}  // namespace cogd
