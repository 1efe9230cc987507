#include "cli/files/concept_lists.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "cli/files/cells.h"
#include "cli/tables/columns.h"

namespace cogd {
namespace {

using Parts = std::vector<std::string>;

bool IsNumber(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isdigit); }

// As Python and JSON write a list.
std::optional<Parts> SplitBracketed(std::string_view cell, const ConceptLists::IsKnown& is_known) {
  if (!cell.starts_with('[') || !cell.ends_with(']')) return std::nullopt;
  cell = cell.substr(1, cell.size() - 2);
  Parts parts = SplitAt({Matches(cell, R"([\d\s]*)") ? " " : ","}, cell);
  for (std::string& part : parts) {
    if (Matches(part, R"('.+'|".+")")) {
      part = part.substr(1, part.size() - 2);
    } else if (!IsNumber(part) && !is_known(part)) {
      return std::nullopt;
    }
  }
  return parts;
}

}  // namespace

Parts SplitAt(const std::vector<std::string>& separators, std::string_view cell) {
  Parts parts = {std::string(cell)};
  for (const std::string& separator : separators) {
    if (separator == "none" || !absl::StrContains(cell, separator)) continue;
    for (const std::string& whole : std::exchange(parts, {})) {
      for (const std::string_view part : absl::StrSplit(whole, separator, absl::SkipWhitespace())) {
        parts.emplace_back(absl::StripAsciiWhitespace(part));
      }
    }
  }
  return parts;
}

ConceptLists::ConceptLists(std::vector<std::string> separators,
                           std::set<std::string, std::less<>> cells, IsKnown is_known,
                           bool takes_unknown)
    : separators_(std::move(separators)),
      cells_(std::move(cells)),
      is_known_(std::move(is_known)),
      takes_unknown_(takes_unknown) {
  const auto has_tildes = [](const std::string& cell) { return absl::StrContains(cell, "~~"); };
  if (separators_.empty() && std::ranges::any_of(cells_, has_tildes)) separators_ = {"~~"};
}

absl::StatusOr<Parts> ConceptLists::Split(std::string_view cell) const {
  if (is_known_(cell)) return Parts{std::string(cell)};
  cell = IdIn(cell);
  if (absl::StripAsciiWhitespace(cell).empty()) return Parts();
  if (!separators_.empty()) return SplitAt(separators_, cell);
  if (std::optional<Parts> parts = SplitBracketed(cell, is_known_)) return *std::move(parts);
  for (const std::string separator : {";", "|", ",", "_"}) {
    Parts parts = SplitAt({separator}, cell);
    if (parts.size() < 2) continue;
    if (std::ranges::all_of(parts, is_known_)) return parts;
    const auto is_concept = [&](const std::string& part) {
      return IsNumber(part) || cells_.contains(part);
    };
    // Commas and underscores are common within a name.
    const bool may_be_list = separator == ";" || separator == "|" ||
                             (separator == "," ? std::ranges::any_of(parts, is_concept)
                                               : std::ranges::all_of(parts, is_concept));
    if (takes_unknown_ && may_be_list) {
      return BadCell("concept", cell,
                     absl::StrCat("may be several; give --concept-separator \"", separator,
                                  "\", or --concept-separator none"));
    }
  }
  return Parts{std::string(cell)};
}

}  // namespace cogd
