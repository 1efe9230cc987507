#include "cli/tables/columns.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>
#include <utf8_validity.h>

namespace cogd {
namespace {

// "Student ID" names student_id too.
bool IsNamed(std::string_view heading, std::string_view name) {
  const auto plain = [](char letter) {
    return absl::ascii_isspace(letter) ? '_' : absl::ascii_tolower(letter);
  };
  return std::ranges::equal(absl::StripAsciiWhitespace(heading), absl::StripAsciiWhitespace(name),
                            {}, plain, plain);
}

void AddPlacesNamed(std::string_view name, const Cells& header, std::vector<size_t>& places) {
  for (size_t place = 0; place < header.size(); ++place) {
    if (IsNamed(header[place], name) && std::ranges::find(places, place) == places.end()) {
      places.push_back(place);
    }
  }
}

bool Fits(std::string_view heading, std::string_view pattern) {
  heading = absl::StripAsciiWhitespace(heading);
  return Matches(absl::StrReplaceAll(heading, {{" ", "_"}}), pattern) ||
         Matches(absl::StrReplaceAll(heading, {{"_", " "}}), pattern);
}

std::vector<size_t> PlacesMatching(const KnownHeadings& known, const Columns& columns,
                                   const Cells& header) {
  std::vector<size_t> places;
  for (const std::string_view pattern : known.patterns) {
    const auto found = std::ranges::find_if(header, [&](const std::string& heading) {
      return Fits(heading, pattern) && !Fits(heading, columns.passed_over) &&
             !columns.Ignores(heading);
    });
    if (found == header.end()) return {};
    AddPlacesNamed(*found, header, places);
  }
  return places;
}

}  // namespace

std::vector<size_t> Columns::PlacesOf(std::string_view column, const Cells& header) const {
  std::vector<size_t> places;
  for (const auto& [ours, theirs] : aliases) {
    if (ours == column) AddPlacesNamed(theirs, header, places);
  }
  // A mistyped alias must not go unnoticed, but these two may be meant for another file.
  const bool is_overridden =
      aliases.contains(column) && column != "exercise_id" && column != "name";
  for (const KnownHeadings& each : known) {
    if (places.empty() && !is_overridden && each.column == column)
      places = PlacesMatching(each, *this, header);
  }
  const bool is_required = std::ranges::find(required, column) != required.end();
  if (places.empty() && (is_required || !Ignores(column))) AddPlacesNamed(column, header, places);
  return places;
}

bool Columns::Ignores(std::string_view heading) const { return IsAmong(heading, ignored); }

std::string PatternOf(std::string_view name) {
  return absl::StrReplaceAll(RE2::QuoteMeta(absl::StripAsciiWhitespace(name)),
                             {{R"(\*)", R"((\C*))"}});
}

bool IsAmong(std::string_view heading, const std::vector<std::string>& names) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return absl::StrContains(name, '*')
               ? Matches(absl::StripAsciiWhitespace(heading), PatternOf(name))
               : IsNamed(heading, name);
  });
}

bool Matches(std::string_view text, std::string_view pattern) {
  // The patterns are few, and compiling one takes longer than many matches.
  thread_local std::map<std::string, RE2, std::less<>> compiled;
  auto found = compiled.find(pattern);
  if (found == compiled.end()) {
    // In a server, uploads would add theirs for ever.
    if (constexpr size_t kMaxKept = 1000; compiled.size() > kMaxKept) compiled.clear();
    found = compiled.try_emplace(std::string(pattern), absl::StrCat("(?is)", pattern)).first;
  }
  return RE2::FullMatch(text, found->second);
}

std::string Quoted(std::string_view text) {
  constexpr size_t kMaxShownBytes = 60;
  const std::string_view start = text.substr(0, kMaxShownBytes);
  const std::string shown =
      utf8_range::IsStructurallyValid(text)
          ? std::string(start.substr(0, utf8_range::SpanStructurallyValid(start)))
          : absl::CHexEscape(start);
  return absl::StrCat("\"", shown, start.size() < text.size() ? "...\"" : "\"");
}

}  // namespace cogd
