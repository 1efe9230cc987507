#include "cli/files/sheet_columns.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "cli/files/cells.h"

namespace cogd {
namespace {

// As in "Q1 /5", "Q1 (5)", "Q1 [5 points]" or "Q1 out of 5".
std::optional<double> FullScoreIn(std::string_view heading) {
  static const RE2 ending(R"((?i)(?:/|out of|[(\[](?:/|out of|max\.?:?)?)\s*(\d+(?:[.,]\d+)?))"
                          R"(\s*(?:p|pts?\.?|points?|marks?)?[)\]]?$)");
  std::string_view number;
  if (!RE2::PartialMatch(heading, ending, &number)) return std::nullopt;
  return ParseNumber("max_score", number).value_or(std::nullopt);
}

// Moves `column` on from the heading that names the exercise to the scores, if they are elsewhere.
absl::Status AddFullScore(const Cells& headings, FullScores where, ExerciseColumn& column) {
  const std::string_view heading = headings[column.place];
  const size_t next = column.place + 1;
  if (where == FullScores::kInHeading) {
    column.max_score = FullScoreIn(heading);
    if (column.max_score) return absl::OkStatus();
    return BadCell("column", heading,
                   "does not end in a full score, as \"Q1 /5\" does; if it is no exercise, use "
                   "--ignore-column");
  }
  if (where == FullScores::kNowhere) return absl::OkStatus();
  if (next == headings.size()) return BadCell("column", heading, "needs a column after it");
  if (where == FullScores::kInNextColumn) {
    column.max_score_place = next;
    return absl::OkStatus();
  }
  column.place = next;
  column.max_score = ParseNumber("max_score", headings[next]).value_or(std::nullopt);
  if (column.max_score) return absl::OkStatus();
  return BadCell("column", heading, "needs a column after it whose heading is the full score");
}

absl::Status RefuseUnreadFullScores(const std::vector<ExerciseColumn>& columns) {
  const auto says_so = [](const ExerciseColumn& column) {
    return FullScoreIn(column.id).value_or(1) != 1 &&
           Matches(
               column.id,
               R"(.*\pL.*(\s/\d[\d.,]*|(out of|max|\(/).*|\d\s*(pts?\.?|points?|marks?)[)\]]))");
  };
  const auto found = std::ranges::find_if(columns, says_so);
  if (found == columns.end()) return absl::OkStatus();
  return BadCell("column", found->id,
                 "seems to name its full score; give --max-score-in heading, or else "
                 "--max-score-in none");
}

// The places of the headings that match, by the pattern's group.
std::multimap<std::string, size_t> PlacesByName(const TableReader& sheet,
                                                std::string_view pattern) {
  const RE2 compiled(absl::StrCat("(?is)", pattern));
  std::multimap<std::string, size_t> places;
  for (const size_t place : sheet.other_places()) {
    std::string name;
    if (RE2::FullMatch(absl::StripAsciiWhitespace(sheet.headings()[place]), compiled, &name))
      places.emplace(name, place);
  }
  return places;
}

absl::StatusOr<std::vector<ExerciseColumn>> PlatformsColumns(const TableReader& sheet,
                                                             const Platform& platform) {
  std::multimap<std::string, size_t> full_scores;
  if (!platform.max_score_heading.empty())
    full_scores = PlacesByName(sheet, platform.max_score_heading);
  std::vector<ExerciseColumn> columns;
  std::map<std::string, int> uses;
  for (const auto& [name, place] : PlacesByName(sheet, platform.exercise_heading)) {
    // Authors often leave the default title.
    const int use = ++uses[name];
    columns.push_back({use == 1 ? name : absl::StrCat(name, " (", use, ")"), place});
    if (platform.max_score_heading.empty()) continue;
    if (!full_scores.contains(name))
      return BadCell("column", sheet.headings()[place], "has no column of full scores");
    columns.back().max_score_place = full_scores.extract(full_scores.lower_bound(name)).mapped();
  }
  std::ranges::sort(columns, {}, &ExerciseColumn::place);
  return columns;
}

}  // namespace

absl::StatusOr<std::vector<ExerciseColumn>> FindExerciseColumns(
    TableReader& sheet, const Platform* platform, std::optional<FullScores> full_scores) {
  if (!Columns().PlacesOf("exercise_id", sheet.headings()).empty()) {
    return absl::InvalidArgumentError(
        "a file with a column exercise_id is a list; give it as --responses");
  }
  std::vector<ExerciseColumn> candidates;
  FullScores where = full_scores.value_or(FullScores::kNowhere);
  if (platform == nullptr) {
    for (const size_t place : sheet.other_places())
      candidates.push_back({sheet.headings()[place], place});
  } else {
    ABSL_ASSIGN_OR_RETURN(candidates, PlatformsColumns(sheet, *platform));
    where = full_scores.value_or(platform->full_scores);
  }
  std::vector<ExerciseColumn> columns;
  std::set<std::string> ids;
  for (ExerciseColumn& column : candidates) {
    if (sheet.IsUsed(column.place)) continue;  // It belongs to the column before it.
    ABSL_RETURN_IF_ERROR(AddFullScore(sheet.headings(), where, column));
    if (!ids.insert(column.id).second)
      return absl::InvalidArgumentError("two columns are named " + column.id);
    if (column.max_score == 0) continue;  // The question is not graded.
    ABSL_RETURN_IF_ERROR(sheet.Use(column.place));
    ABSL_RETURN_IF_ERROR(sheet.Use(column.max_score_place.value_or(column.place)));
    columns.push_back(std::move(column));
  }
  if (columns.empty()) {
    return absl::InvalidArgumentError(
        platform == nullptr
            ? "there is no column besides the ids"
            : absl::StrCat("no column has a question's scores; --from ", platform->name, " reads ",
                           platform->report, ", with a score for each question"));
  }
  if (platform == nullptr && !full_scores) {
    ABSL_RETURN_IF_ERROR(RefuseUnreadFullScores(columns));
  }
  return columns;
}

}  // namespace cogd
