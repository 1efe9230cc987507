#include "cli/files/time_parser.h"

#include <algorithm>
#include <array>
#include <string>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>
#include <re2/re2.h>

#include "cli/files/cells.h"
#include "cli/tables/columns.h"
#include "validation/checks.h"

namespace cogd {
namespace {

// In English, Dutch, French, German, Italian, Portuguese and Spanish. Only whole names are safe:
// Finnish has a November that starts with "mar".
constexpr auto kMonthNames = std::to_array<std::string_view>({
    "jan|januar[iy]?|janvier|jänner|gennaio|janeiro|enero",
    "feb|februar[iy]?|février|febbraio|fevereiro|febrero",
    "mar|march|maart|mars|märz|marzo|março",
    "apr|aprile?|avril|abril",
    "may|mei|mai|maggio|maio|mayo",
    "jun|june|juni|juin|giugno|junho|junio",
    "jul|july|juli|juillet|luglio|julho|julio",
    "aug|august|augustus|août|agosto",
    "sept?|september|septembre|settembre|setembro|septiembre",
    "oct|o[ck]tober|octobre|ottobre|outubro|octubre",
    "nov|november|novembr[eo]|noviembre",
    "dec|de[cz]ember|décembre|dicembre|dezembro|diciembre",
});

struct TimeParts {
  std::string_view date;
  std::string_view clock = "0:00";
  std::string_view half;  // AM or PM.
  std::string_view zone;
};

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

TimeParts SplitTime(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) {
    const size_t word = text.rfind(' ') + 1;
    if (word == 0 || !absl::ascii_isalpha(text[word])) return {.date = text};
    return {.date = text.substr(0, word - 1), .zone = text.substr(word)};
  }
  const size_t start = text.substr(0, colon).find_last_not_of("0123456789") + 1;
  const size_t end = std::min(text.find_first_not_of("0123456789:.", colon), text.size());
  TimeParts parts{.date = text.substr(0, text.substr(0, start).find_last_not_of(", Tt") + 1),
                  .clock = text.substr(start, end - start),
                  .zone = absl::StripAsciiWhitespace(text.substr(end))};
  const std::string_view word = parts.zone.substr(0, parts.zone.find_first_of(" +-"));
  if (absl::EqualsIgnoreCase(word, "AM") || absl::EqualsIgnoreCase(word, "PM")) {
    parts.half = word;
    parts.zone = absl::StripAsciiWhitespace(parts.zone.substr(word.size()));
  }
  return parts;
}

// Negative unless the text has from `least` to `most` digits, and nothing else.
int NumberIn(std::string_view text, size_t least = 1, size_t most = 2) {
  int number = 0;
  const bool fits =
      text.size() >= least && text.size() <= most && std::ranges::all_of(text, absl::ascii_isdigit);
  return fits && absl::SimpleAtoi(text, &number) ? number : -1;
}

std::optional<absl::CivilDay> DayOf(int year, int month, int day) {
  const absl::CivilDay date(year, month, day);
  if (year < 0 || date.month() != month || date.day() != day) return std::nullopt;
  return date;
}

// As in "Tue, 31 Mar 2026", "31 de marzo de 2026" or "March 31, 2026".
std::optional<absl::CivilDay> ParseNamedDate(std::string_view text) {
  static const RE2 day_first(
      R"((?:[\pL-]+,? +)?(\d\d?)\.?[ -]*(?:de )?(\pL+)\.?[ -]*(?:de )?(\d{4}))");
  static const RE2 month_first(R"((?:\pL+,? +)?(\pL+)\.? +(\d\d?),? +(\d{4}))");
  std::string_view day;
  std::string_view name;
  std::string_view year;
  if (!RE2::FullMatch(text, day_first, &day, &name, &year) &&
      !RE2::FullMatch(text, month_first, &name, &day, &year)) {
    return std::nullopt;
  }
  for (int month = 1; month <= 12; ++month) {
    if (Matches(name, kMonthNames.at(month - 1)))
      return DayOf(NumberIn(year, 4, 4), month, NumberIn(day));
  }
  return std::nullopt;
}

// The result is empty if the text is no date. An error has the fault, for BadCell().
absl::StatusOr<std::optional<absl::CivilDay>> ParseDate(std::string_view text, DateOrder order) {
  if (std::ranges::any_of(text, absl::ascii_isalpha)) return ParseNamedDate(text);
  const std::array<std::string_view, 3> parts =
      absl::StrSplit(text, absl::MaxSplits(absl::ByAnyChar("-/."), 2));
  const int second = NumberIn(parts[1]);
  if (parts[0].size() == 4) return DayOf(NumberIn(parts[0], 4, 4), second, NumberIn(parts[2]));
  int year = NumberIn(parts[2], 4, 4);
  if (const int last = NumberIn(parts[2], 2, 2); last >= 0 && order != DateOrder::kUnknown) {
    year = last + (last < 69 ? 2000 : 1900);
  }
  const std::optional<absl::CivilDay> day_first = DayOf(year, second, NumberIn(parts[0]));
  const std::optional<absl::CivilDay> month_first = DayOf(year, NumberIn(parts[0]), second);
  if (order == DateOrder::kMonthFirst) return month_first;
  // Dates that are written with dots have the day first.
  if (order == DateOrder::kDayFirst || absl::StrContains(text, '.')) return day_first;
  if (!day_first || !month_first || day_first == month_first)
    return day_first ? day_first : month_first;
  return absl::InvalidArgumentError(
      "may have the day or the month first; say which with --date-order");
}

// The time since midnight.
std::optional<absl::Duration> ParseClock(std::string_view text, std::string_view half) {
  const std::array<std::string_view, 2> at_point = absl::StrSplit(text, absl::MaxSplits('.', 1));
  const std::array<std::string_view, 3> parts =
      absl::StrSplit(at_point[0], absl::MaxSplits(':', 2));
  int hour = NumberIn(parts[0]);
  const int minute = NumberIn(parts[1]);
  const int second = parts[2].empty() && at_point[1].empty() ? 0 : NumberIn(parts[2]);
  std::string fraction(at_point[1]);
  fraction.resize(6, '0');
  const int micros = NumberIn(fraction, 6, 6);
  if (std::min({hour, minute, second, micros}) < 0 || hour > (half.empty() ? 23 : 12) ||
      minute > 59 || second > 60) {
    return std::nullopt;
  }
  if (!half.empty()) hour = hour % 12 + (absl::EqualsIgnoreCase(half, "PM") ? 12 : 0);
  return absl::Seconds(3600 * hour + 60 * minute + second) + absl::Microseconds(micros);
}

// The seconds east of UTC in Z, UTC, +02:00 or GMT+2.
std::optional<int> ParseOffset(std::string_view zone) {
  if (zone == "Z" || zone == "z" || zone == "UTC" || zone == "GMT") return 0;
  static const RE2 offset(R"((?:GMT|UTC)?([+-])([01]?\d)(?::?([0-5]\d))?)");
  std::string_view sign;
  std::string_view hours;
  std::string_view minutes;
  if (!RE2::FullMatch(zone, offset, &sign, &hours, &minutes)) return std::nullopt;
  return (sign == "-" ? -60 : 60) * (60 * NumberIn(hours) + std::max(NumberIn(minutes), 0));
}

absl::StatusOr<absl::Time> InZone(absl::CivilSecond local, absl::TimeZone zone, bool has_clock) {
  // Midnight UTC is what tells a date alone from a moment.
  if (!has_clock) return absl::FromCivil(local, absl::UTCTimeZone());
  const absl::TimeZone::TimeInfo found = zone.At(local);
  if (found.kind == absl::TimeZone::TimeInfo::UNIQUE) return found.pre;
  return absl::InvalidArgumentError(absl::StrCat(
      found.kind == absl::TimeZone::TimeInfo::SKIPPED ? "never happened in " : "happened twice in ",
      zone.name(),
      ", where the clocks changed then; check --time-zone, or write this time with its offset, "
      "such as +02:00"));
}

absl::StatusOr<absl::Time> Locate(absl::CivilSecond local, std::string_view written,
                                  absl::TimeZone usual, bool has_clock) {
  if (written.empty()) return InZone(local, usual, has_clock);
  const absl::Time in_utc = absl::FromUnixSeconds(local - absl::CivilSecond(1970));
  if (const std::optional<int> offset = ParseOffset(written))
    return in_utc - absl::Seconds(*offset);
  if (const std::optional<absl::TimeZone> zone = FindTimeZone(written)) {
    return InZone(local, *zone, has_clock);
  }
  // An abbreviation may be the zone's own in any season, since some exports use one for all rows.
  for (const int days : {0, -91, 91, 182}) {
    const absl::TimeZone::CivilInfo season = usual.At(in_utc + absl::Hours(24 * days));
    if (written == season.zone_abbr) return in_utc - absl::Seconds(season.offset);
  }
  return absl::InvalidArgumentError(
      "has a time zone that is ambiguous or unknown; name the zone that it abbreviates, as in "
      "--time-zone America/Chicago, or write an offset such as +02:00");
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
  return Matches(cell, R"(.*\pL{3}.*\d{4}.*)")
             ? "; if its month is in another language, export the file in English"
             : "";
}

absl::StatusOr<absl::Time> ParseSpelledTime(std::string_view text, const TimeOptions& options,
                                            std::string_view zone) {
  const TimeParts parts = SplitTime(text);
  ABSL_ASSIGN_OR_RETURN(const auto day, ParseDate(parts.date, options.date_order));
  const std::optional<absl::Duration> clock = ParseClock(parts.clock, parts.half);
  if (!day || !clock) {
    return absl::InvalidArgumentError(
        absl::StrCat("is not a time such as 2026-03-31 14:05", HintFor(text)));
  }
  const int64_t seconds = absl::ToInt64Seconds(*clock);
  ABSL_ASSIGN_OR_RETURN(const absl::Time time, Locate(absl::CivilSecond(*day) + seconds,
                                                      parts.zone.empty() ? zone : parts.zone,
                                                      options.zone, absl::StrContains(text, ':')));
  return time + (*clock - absl::Seconds(seconds));
}

}  // namespace

absl::StatusOr<ResponseTime> ParseTime(std::string_view column, std::string_view cell,
                                       const TimeOptions& options, std::string_view zone) {
  if (IsMissing(cell)) return ResponseTime{};
  std::string_view text = absl::StripAsciiWhitespace(cell);
  if (const std::optional<absl::Time> time = ParseUnixTime(text))
    return ToResponseTime(column, *time);
  std::string plain;
  // Some programs put these spaces before AM or PM.
  if (!std::ranges::all_of(text, absl::ascii_isascii)) {
    plain = absl::StrReplaceAll(text, {{"\u202F", " "}, {"\u00A0", " "}});
    text = absl::StripAsciiWhitespace(plain);
  }
  const absl::StatusOr<absl::Time> time =
      ParseSpelledTime(text, options, IsMissing(zone) ? "" : zone);
  if (time.ok()) return ToResponseTime(column, *time);
  return BadCell(column, absl::StrCat(cell, zone.empty() ? "" : " ", zone),
                 time.status().message());
}

std::optional<absl::TimeZone> FindTimeZone(std::string_view name) {
  absl::TimeZone zone;
  if (!Matches(name, R"(UTC|[a-z]+(/[\w+-]+)+)") || !absl::LoadTimeZone(name, &zone))
    return std::nullopt;
  return zone;
}

absl::StatusOr<int64_t> ParseTimeArgument(std::string_view text) {
  if (text == "now") return absl::ToUnixMicros(absl::Now());
  const absl::StatusOr<ResponseTime> time = ParseTime("time", text, TimeOptions());
  if (time.ok() && time->is_given) return int64_t{time->unix_micros};
  return absl::InvalidArgumentError(absl::StrCat(
      "\"", text, "\" is not a time such as 2026-03-31, 2026-03-31T14:05+02:00 or now"));
}

}  // namespace cogd
