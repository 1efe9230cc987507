#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cogd {

// What a workbook's number format says about the meaning of a number.
class NumberFormat {
 public:
  NumberFormat() = default;
  // `code` is as in "yyyy-mm-dd" or "0.00".
  explicit NumberFormat(std::string_view code);
  // One of the formats that a workbook names only by their numbers (ECMA-376, 18.8.30).
  static NumberFormat BuiltIn(int id);

  // `stored` is the number as the workbook has it. A date is written as in 2026-03-31T14:05:00.
  // Other numbers keep the zeros that the format shows, as in 007 or 1.10, and are never rounded to
  // the format. A fraction has a spreadsheet's 15 digits, unless the format shows more.
  std::string TextOf(std::string_view stored, bool counts_from_1904) const;

 private:
  enum class Kind : uint8_t { kPlain, kDate, kPercent, kAllDigits };

  Kind kind_ = Kind::kPlain;
  size_t whole_digits_ = 0;
  size_t decimals_ = 0;
};

}  // namespace cogd
