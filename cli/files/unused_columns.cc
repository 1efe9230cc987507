#include "cli/files/unused_columns.h"

#include <algorithm>
#include <iterator>
#include <string_view>

#include <absl/strings/str_cat.h>

#include "cli/files/cells.h"
#include "validation/answer_identity.h"
#include "validation/errors.h"

namespace cogd {
namespace {

// Whole names only: a column such as skill_level differs from one attempt to the next.
constexpr std::string_view kConceptHeading =
    R"((skill|concept|topic|standard|(learning[ _])?objective|kc|knowledge[ _]component|tag)s?)"
    R"(([ _.-]?(id|name|code)s?)?( ?\(.*\))?)";
constexpr std::string_view kTimeHeading =
    R"((.*[ _])?(time_?stamp|date(time)?)|.*[ _]at|time|ts|(start|end|answer)[ _]?time|submitted|completed)";
constexpr std::string_view kOrderHeading =
    R"((attempt|order|sequence|seq|try)([ _]?(no\.?|nr|number|index|#))?)";
constexpr std::string_view kFullScoreHeading =
    R"(out[ _]?of|max(imum)?([ _.]?(score|points|pts|marks?|grade))?|full[ _]?(marks?|score)|)"
    R"(((points|marks)[ _]?)?possible([ _]?(points|marks|score))?)";

// The columns that are named concept_id or are to be read so, or else those that look like it.
std::vector<size_t> ConceptPlaces(const TableReader& list, const CourseFiles& files) {
  const std::vector<size_t> named =
      Columns{.aliases = files.aliases}.PlacesOf("concept_id", list.headings());
  std::vector<size_t> places;
  std::ranges::copy_if(list.other_places(), std::back_inserter(places), [&](size_t place) {
    return named.empty() ? Matches(list.headings()[place], kConceptHeading)
                         : std::ranges::count(named, place) > 0;
  });
  return places;
}

}  // namespace

UnusedColumns::UnusedColumns(const TableReader& list, const CourseFiles& files)
    : concept_places_(ConceptPlaces(list, files)), assumed_full_score_(files.max_score) {
  const Cells& headings = list.headings();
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

uint64_t UnusedColumns::ConceptHashOf(const TableReader& row) const {
  uint64_t hash = 0;
  for (const size_t place : concept_places_) {
    if (!IsMissing(row.CellAt(place))) hash = HashConcept(row.CellAt(place), hash);
  }
  return hash;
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
