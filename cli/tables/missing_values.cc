#include "cli/tables/missing_values.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

namespace cogd {
namespace {

constexpr auto kMarks = std::to_array<std::string_view>(
    {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", ".", "-"});

}  // namespace

bool IsMissing(std::string_view cell) {
  const std::string_view text = absl::StripAsciiWhitespace(cell);
  if (text.empty()) return true;
  if (absl::ascii_isdigit(text[0])) return false;
  return std::ranges::any_of(
      kMarks, [&](std::string_view mark) { return absl::EqualsIgnoreCase(text, mark); });
}

std::string_view IdIn(std::string_view cell) {
  if (cell.empty() || !absl::ascii_isdigit(cell.back())) {
    return std::ranges::find(kMarks, cell) == kMarks.end() ? cell : std::string_view();
  }
  std::string_view whole = cell;
  if (!absl::ConsumeSuffix(&whole, ".0")) return cell;
  const std::string_view digits = absl::StripPrefix(whole, "-");
  const bool is_number = whole == "0" || (!digits.empty() && digits[0] != '0' &&
                                          std::ranges::all_of(digits, absl::ascii_isdigit));
  return is_number ? whole : cell;
}

}  // namespace cogd
