#include "cli/tables/number_format.h"

#include <algorithm>
#include <cmath>
#include <format>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <re2/re2.h>

namespace cogd {
namespace {

constexpr double kMaxExactInteger = 0x1p53;
constexpr double kMaxDays = 3e6;  // Beyond the year 9999.

// Spreadsheets keep 15 digits, and write the noise of binary fractions after them.
std::string RoundedText(double number) { return std::format("{:.15g}", number); }

// A whole number may be an id, so it keeps every digit that the workbook has.
std::string PlainText(std::string_view stored, double number) {
  if (std::abs(number) < 1e15) return RoundedText(number);
  if (std::ranges::all_of(stored, absl::ascii_isdigit)) return std::string(stored);
  const bool is_whole = std::abs(number) <= kMaxExactInteger && number == std::trunc(number);
  return is_whole ? std::format("{:.0f}", number) : RoundedText(number);
}

std::string DateText(double days, bool counts_from_1904) {
  const absl::CivilDay start =
      counts_from_1904 ? absl::CivilDay(1904, 1, 1) : absl::CivilDay(1899, 12, 30);
  const absl::Time time = absl::FromCivil(start, absl::UTCTimeZone()) +
                          absl::Milliseconds(std::llround(days * 86'400'000));
  // Less than a day is a time of day without a date.
  return absl::FormatTime(days < 1 ? "%H:%M:%E*S" : "%E4Y-%m-%d%ET%H:%M:%E*S", time,
                          absl::UTCTimeZone());
}

}  // namespace

NumberFormat::NumberFormat(std::string_view code) {
  static const RE2 literals(R"("[^"]*"|\[[^\]]*\]|[\\_*].|(?i)general)");
  static const RE2 zeros(R"((0{1,30})(?:\.(0{1,30}))?)");
  static const RE2 many_decimals(R"(0\.0#{15,})");
  std::string bare(code);
  RE2::GlobalReplace(&bare, literals, "");
  std::string whole;
  std::string decimals;
  if (bare.find_first_of("ymdhsYMDHS") != std::string::npos) {
    kind_ = Kind::kDate;
  } else if (absl::StrContains(bare, '%')) {
    kind_ = Kind::kPercent;
  } else if (RE2::FullMatch(bare, many_decimals)) {
    kind_ = Kind::kAllDigits;
  } else if (RE2::FullMatch(bare, zeros, &whole, &decimals)) {
    whole_digits_ = whole.size();
    decimals_ = decimals.size();
  }
}

NumberFormat NumberFormat::BuiltIn(int id) {
  if (id == 2) return NumberFormat("0.00");
  if (id == 9 || id == 10) return NumberFormat("0%");
  const bool is_date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) ||
                       (id >= 50 && id <= 58);
  return is_date ? NumberFormat("yyyy") : NumberFormat();
}

std::string NumberFormat::TextOf(std::string_view stored, bool counts_from_1904) const {
  double number = 0;
  if (!absl::SimpleAtod(stored, &number) || !std::isfinite(number)) return std::string(stored);
  if (kind_ == Kind::kDate && std::abs(number) < kMaxDays)
    return DateText(number, counts_from_1904);
  if (kind_ == Kind::kPercent) return RoundedText(100 * number) + "%";
  if (kind_ == Kind::kAllDigits) return std::format("{}", number);
  std::string text = PlainText(stored, number);
  if (text.find_first_not_of("0123456789.") != std::string::npos) return text;
  const size_t point = std::min(text.find('.'), text.size());
  if (decimals_ > 0) {
    if (point == text.size()) text += '.';
    text.resize(std::max(text.size(), point + 1 + decimals_), '0');
  }
  if (point < whole_digits_) text.insert(0, whole_digits_ - point, '0');
  return text;
}

}  // namespace cogd
