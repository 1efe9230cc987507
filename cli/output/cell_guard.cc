#include "cli/output/cell_guard.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace cogd {
namespace {

constexpr size_t kMaxShownDigits = 11;  // Beyond these, Excel saves 1.23457E+11.

bool LooksLikeFormula(std::string_view text) {
  // Spreadsheets for East Asia take the signs' wide forms too.
  static constexpr auto kWideSigns = std::to_array<std::string_view>({"＝", "＋", "－", "＠"});
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  if (text.empty()) return false;
  return absl::StrContains("=+-@", text[0]) || absl::ascii_isspace(text[0]) ||
         std::ranges::any_of(kWideSigns, [&](auto sign) { return text.starts_with(sign); });
}

bool LooksLikeNumber(std::string_view text) {
  if (absl::EqualsIgnoreCase(text, "true") || absl::EqualsIgnoreCase(text, "false")) return true;
  return std::ranges::any_of(text, absl::ascii_isdigit) &&
         text.find_first_not_of("0123456789.,:/-+%eE ") == std::string_view::npos;
}

bool IsPlainInteger(std::string_view text) {
  if (text == "0") return true;
  absl::ConsumePrefix(&text, "-");
  return !text.empty() && text.front() != '0' && text.size() <= kMaxShownDigits &&
         std::ranges::all_of(text, absl::ascii_isdigit);
}

bool LooksGuarded(std::string_view text) {
  if (!text.starts_with('\'')) return false;
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  return LooksLikeFormula(text) || LooksLikeNumber(text);
}

}  // namespace

std::string GuardApostrophe(std::string_view text) {
  return LooksGuarded(text) ? absl::StrCat("'", text) : std::string(text);
}

std::string GuardFormula(std::string_view text) {
  return LooksLikeFormula(text) && !IsPlainInteger(text) ? absl::StrCat("'", text)
                                                         : GuardApostrophe(text);
}

std::string GuardFormulaOrNumber(std::string_view text) {
  return LooksLikeNumber(text) && !IsPlainInteger(text) ? absl::StrCat("'", text)
                                                        : GuardFormula(text);
}

void Unguard(std::string& cell) {
  if (LooksGuarded(cell)) cell.erase(0, 1);
}

}  // namespace cogd
