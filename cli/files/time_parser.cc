#include "cli/files/time_parser.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <map>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>
#include <re2/re2.h>

#include "cli/files/cells.h"
#include "cli/tables/columns.h"
#include "validation/checks.h"

namespace cogd {
namespace {

std::optional<absl::Time> ParseAs(const std::string& format, std::string_view text) {
  absl::Time time;
  if (format.empty() || !absl::ParseTime(format, text, &time, nullptr)) return std::nullopt;
  return time;
}

// From 2001 to 2065, the size of the number tells its unit.
std::optional<absl::Time> ParseUnixTime(std::string_view text) {
  double number = 0;
  if (!absl::SimpleAtod(text, &number) || std::ranges::any_of(text, absl::ascii_isalpha)) {
    return std::nullopt;
  }
  for (const double per_second : {1.0, 1e3, 1e6}) {
    if (number >= 1e9 * per_second && number < 3e9 * per_second) {
      return absl::FromUnixMicros(static_cast<int64_t>(number * (1e6 / per_second)));
    }
  }
  return std::nullopt;
}

// 2026-03-31 14:05:00, also with a T or a Z. Most logs have this, and a format takes far longer.
std::optional<absl::Time> ParseUsualTime(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00 00:00:00";
  absl::ConsumeSuffix(&text, "Z");
  const auto fits = [](char letter, char wanted) {
    return wanted == '0' ? absl::ascii_isdigit(letter)
                         : letter == wanted || (wanted == ' ' && letter == 'T');
  };
  if (!std::ranges::equal(text, kShape, fits)) return std::nullopt;
  const auto at = [&](size_t place) { return 10 * (text[place] - '0') + (text[place + 1] - '0'); };
  const absl::CivilSecond time(100 * at(0) + at(2), at(5), at(8), at(11), at(14), at(17));
  // A field that is out of its range has overflowed into the next.
  if (time.month() != at(5) || time.day() != at(8) || time.hour() != at(11) ||
      time.minute() != at(14)) {
    return std::nullopt;
  }
  return absl::FromUnixSeconds(time - absl::CivilSecond(1970));
}

// Replaces a last word such as CET or GMT+1.
void WriteZoneAsOffset(std::string& text) {
  static const std::map<std::string_view, int> hours_by_zone = {
      {"UTC", 0},  {"GMT", 0},  {"WET", 0},  {"WEST", 1}, {"CET", 1},  {"CEST", 2}, {"EET", 2},
      {"EEST", 3}, {"AST", -4}, {"ADT", -3}, {"EST", -5}, {"EDT", -4}, {"CST", -6}, {"CDT", -5},
      {"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7}, {"HST", -10}};
  static const RE2 offset(R"((?:GMT|UTC)([+-])(\d\d?):?(\d\d)?)");
  const size_t start = text.find_last_of(' ') + 1;
  const std::string_view word = std::string_view(text).substr(start);
  if (start == 0 || !absl::ascii_isupper(word.front())) return;
  std::string sign;
  std::string minutes;
  int hours = 0;
  if (const auto zone = hours_by_zone.find(word); zone != hours_by_zone.end()) {
    text.replace(start, word.size(), std::format("{:+03}:00", zone->second));
  } else if (RE2::FullMatch(word, offset, &sign, &hours, &minutes)) {
    text.replace(start, word.size(), std::format("{}{:02}:{:0>2}", sign, hours, minutes));
  }
}

std::string_view HintFor(std::string_view cell) {
  if (Matches(cell, R"(\d\d?[-/.]\d\d?[-/.]\d\d\b.*)"))
    return "; a two-digit year needs --date-order";
  if (Matches(cell, R"([345]\d{4}([.,]\d+)?)")) {
    return "; if it is a spreadsheet's serial date, format the column as dates, or else use "
           "--column order_id=NAME";
  }
  if (Matches(cell, R"(\d+([.,]\d+)?)")) {
    return "; if the number gives the order of the attempts, use --column order_id=NAME";
  }
  return Matches(cell, R"(.*\d.* (?-i:[A-Z]{3,5}))")
             ? "; write its zone as an offset, such as +02:00"
             : "";
}

}  // namespace

TimeParser::TimeParser(DateOrder order) {
  for (const char* date :
       {"%E4Y-%m-%d", "%E4Y/%m/%d", "%E4Y.%m.%d", "%d %b %E4Y", "%d-%b-%E4Y", "%b %d, %E4Y",
        "%b %d %E4Y", "%a, %d %b %E4Y", "%a, %b %d, %E4Y", "%a %d %b %E4Y"}) {
    AddDate(date);
  }
  for (const char* mark : {"/", "-", "."}) {
    const std::string day_first = absl::StrCat("%d", mark, "%m", mark);
    const std::string month_first = absl::StrCat("%m", mark, "%d", mark);
    if (order != DateOrder::kUnknown) {
      const std::string& start = order == DateOrder::kDayFirst ? day_first : month_first;
      AddDate(start + "%E4Y");
      AddDate(start + "%y");
    } else if (*mark == '.') {
      AddDate(day_first + "%E4Y");  // Dates that are written with dots have the day first.
    } else {
      AddDate(day_first + "%E4Y", month_first + "%E4Y");
      AddDate(month_first + "%E4Y", day_first + "%E4Y");
    }
  }
}

void TimeParser::AddDate(std::string_view date, std::string_view rival) {
  // A space in a format matches any number of spaces, or none, so Parse turns the one before the
  // time of day into a T. Otherwise "3/4/26 14:05" could be read as the year 2614.
  for (const char* clock : {"%ET%H:%M:%E*S", "%ET%H:%M", "%ET%I:%M:%E*S %p", "%ET%I:%M %p", ""}) {
    for (const char* zone : {"", " %Ez", " UTC", " GMT"}) {
      spellings_.push_back(
          {absl::StrCat(date, clock, zone), rival.empty() ? "" : absl::StrCat(rival, clock, zone)});
    }
  }
}

absl::StatusOr<std::optional<absl::Time>> TimeParser::Parse(std::string_view column,
                                                            std::string_view cell) {
  if (IsMissing(cell)) return std::nullopt;
  if (const std::optional<absl::Time> time = ParseUsualTime(cell)) return time;
  std::string text(absl::StripAsciiWhitespace(cell));
  if (const std::optional<absl::Time> time = ParseUnixTime(text)) return time;
  // Some programs put this space before AM or PM.
  if (!std::ranges::all_of(text, absl::ascii_isascii)) {
    absl::StrReplaceAll({{"\u202F", " "}, {"\u00A0", " "}}, &text);
  }
  WriteZoneAsOffset(text);
  if (const size_t colon = text.find(':'); colon != std::string::npos) {
    const size_t hour = text.find_last_not_of("0123456789", colon - 1) + 1;
    const size_t gap = text.find_last_not_of(", ", hour - 1) + 1;
    if (gap < hour) text.replace(gap, hour - gap, "T");
  }

  for (size_t tried = 0; tried < spellings_.size(); ++tried) {
    const size_t place = (last_used_ + tried) % spellings_.size();
    const std::optional<absl::Time> time = ParseAs(spellings_[place].format, text);
    if (!time) continue;
    last_used_ = place;
    if (ParseAs(spellings_[place].rival, text).value_or(*time) == *time) return time;
    return BadCell(column, cell,
                   "may have the day or the month first; say which with --date-order");
  }
  return BadCell(column, cell,
                 absl::StrCat("is not a time such as 2026-03-31 14:05", HintFor(cell)));
}

absl::StatusOr<ResponseTime> TimeParser::ParseResponseTime(std::string_view column,
                                                           std::string_view cell) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<absl::Time> time, Parse(column, cell));
  if (!time) return ResponseTime{};
  return ToResponseTime(column, *time);
}

absl::StatusOr<int64_t> ParseTimeArgument(std::string_view text) {
  if (text == "now") return absl::ToUnixMicros(absl::Now());
  const absl::StatusOr<ResponseTime> time =
      TimeParser(DateOrder::kUnknown).ParseResponseTime("time", text);
  if (time.ok() && time->is_given) return int64_t{time->unix_micros};
  return absl::InvalidArgumentError(absl::StrCat(
      "\"", text, "\" is not a time such as 2026-03-31, 2026-03-31T14:05+02:00 or now"));
}

}  // namespace cogd
