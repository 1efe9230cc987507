#include "cli/files/unused_columns.h"

#include <algorithm>
#include <span>
#include <string_view>

#include <absl/hash/hash.h>
#include <absl/strings/str_cat.h>

#include "cli/files/cells.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr std::string_view kConceptHeading =
    R"(.*(skill|concept|topic|standard|objective).*|(kc|tag).*)";
constexpr std::string_view kOccasionHeading =
    R"(.*(attempt|order|time|date|sequence|submission|session|view).*|.*[ _]at|ts|try|seq|log_?id)";
constexpr std::string_view kTimeHeading =
    R"((.*[ _])?(time_?stamp|date(time)?)|.*[ _]at|time|ts|(start|end|answer)[ _]?time|submitted|completed)";
constexpr std::string_view kOrderHeading =
    R"((attempt|order|sequence|seq|try)([ _]?(no\.?|nr|number|index|#))?)";
constexpr std::string_view kFullScoreHeading =
    R"(out[ _]?of|max(imum)?([ _.]?(score|points|pts|marks?|grade))?|full[ _]?(marks?|score)|)"
    R"(((points|marks)[ _]?)?possible([ _]?(points|marks|score))?)";

uint64_t HashOfCells(const TableReader& row, std::span<const size_t> places) {
  uint64_t hash = 0;
  for (const size_t place : places) hash = absl::HashOf(hash, row.CellAt(place));
  return hash;
}

}  // namespace

UnusedColumns::UnusedColumns(const TableReader& list, const CourseFiles& files)
    : assumed_full_score_(files.max_score), has_concepts_(files.labels == files.responses) {
  const Cells& headings = list.headings();
  for (size_t place = 0; place < headings.size(); ++place) {
    if (list.IsUsed(place)) continue;
    places_.push_back(place);
    if (Matches(headings[place], kConceptHeading)) {
      has_concepts_ = true;
    } else if (Matches(headings[place], kOccasionHeading)) {
      occasion_places_.push_back(place);
    }
  }
  const auto find = [&](std::string_view pattern) -> std::optional<size_t> {
    const auto found = std::ranges::find_if(
        list.other_places(), [&](size_t place) { return Matches(headings[place], pattern); });
    return found == list.other_places().end() ? std::nullopt : std::optional(*found);
  };
  if (!list.Has("max_score")) full_score_place_ = find(kFullScoreHeading);
  if (list.Has("occurred_at") || list.Has("order_id")) return;
  if (const std::optional<size_t> time = find(kTimeHeading)) {
    order_flag_ = absl::StrCat("--column \"occurred_at=", headings[*time], "\"");
  } else if (const std::optional<size_t> order = find(kOrderHeading)) {
    order_flag_ = absl::StrCat("--column \"order_id=", headings[*order], "\"");
  }
}

RowMarks UnusedColumns::MarksOf(const TableReader& row) const {
  return {HashOfCells(row, occasion_places_), HashOfCells(row, places_)};
}

absl::Status UnusedColumns::CheckFullScore(const TableReader& row) const {
  if (!full_score_place_ || !row.CheckWidth().ok()) return absl::OkStatus();
  const auto full_score = ParseNumber("max_score", row.CellAt(*full_score_place_));
  if (full_score.value_or(std::nullopt).value_or(assumed_full_score_) == assumed_full_score_) {
    return absl::OkStatus();
  }
  const std::string& heading = row.headings()[*full_score_place_];
  return At(row.Place(),
            BadCell("column", heading,
                    absl::StrCat("seems to give a full score other than ", assumed_full_score_,
                                 "; read it with --column \"max_score=", heading,
                                 "\", or leave it out with --ignore-column")));
}

}  // namespace cogd
