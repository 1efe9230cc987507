#include "cli/files/sheet_columns.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <string_view>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "cli/files/account.h"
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
// Returns what the column lacks, if anything.
std::string_view AddFullScore(const Cells& headings, FullScores where, ExerciseColumn& column) {
  const size_t next = column.place + 1;
  if (where == FullScores::kInHeading) {
    column.max_score = FullScoreIn(headings[column.place]);
    return column.max_score ? "" : "a heading that ends in a full score, as \"Q1 /5\" does";
  }
  if (where == FullScores::kNowhere) return "";
  if (where == FullScores::kInNextColumn) {
    column.max_score_place = next;
    return next < headings.size() ? "" : "a next column with the full scores";
  }
  if (next < headings.size()) {
    column.max_score = ParseNumber("max_score", headings[next]).value_or(std::nullopt);
  }
  column.answer_place = std::exchange(column.place, next);
  return column.max_score ? "" : "a next column whose heading is the full score";
}

absl::Status RefuseLacking(const Cells& headings, std::string_view what) {
  if (headings.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "these columns lack ", what, ": ", SomeOf(headings, kMaxShownColumns), "; ", kColumnAdvice));
}

absl::Status RefuseUnreadFullScores(const std::vector<ExerciseColumn>& columns) {
  const auto says_so = [](const ExerciseColumn& column) {
    return !column.max_score && FullScoreIn(column.id).value_or(1) != 1 &&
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

using PlacesByName = std::multimap<std::string, size_t>;

// The places of the unused headings that match, by the pattern's first group.
PlacesByName FindByPattern(const TableReader& sheet, std::string_view pattern) {
  const RE2 compiled(absl::StrCat("(?is)", pattern));
  PlacesByName places;
  for (const size_t place : sheet.other_places()) {
    std::string_view name;
    if (!sheet.IsUsed(place) &&
        RE2::FullMatch(absl::StripAsciiWhitespace(sheet.headings()[place]), compiled, &name)) {
      places.emplace(absl::StripAsciiWhitespace(name), place);
    }
  }
  return places;
}

// What each of the patterns that --column gives for `role` finds. Those columns count as used.
absl::StatusOr<PlacesByName> Claim(TableReader& sheet, const ColumnAliases& aliases,
                                   std::string_view role) {
  PlacesByName all;
  for (const auto& [ours, theirs] : aliases) {
    if (ours != role || !absl::StrContains(theirs, '*') || sheet.Has(role)) continue;
    PlacesByName found = FindByPattern(sheet, PatternOf(theirs));
    if (found.empty())
      return BadCell("--column", absl::StrCat(ours, "=", theirs), "fits no column");
    for (const auto& [name, place] : found) {
      if (found.count(name) > 1) return BadCell("column", sheet.headings()[place], "occurs twice");
      ABSL_RETURN_IF_ERROR(sheet.Use(place));
    }
    all.merge(found);
  }
  return all;
}

std::vector<ExerciseColumn> PlatformsColumns(const TableReader& sheet, const Platform& platform,
                                             PlacesByName& full_scores) {
  std::vector<ExerciseColumn> columns;
  std::map<std::string, int> uses;
  // Authors often leave the default title.
  const auto numbered = [&](const std::string& name) {
    const int use = ++uses[name];
    return use == 1 ? name : absl::StrCat(name, " (", use, ")");
  };
  for (const auto& [name, place] : FindByPattern(sheet, platform.exercise_heading)) {
    columns.push_back({numbered(name), place});
  }
  if (platform.max_score_heading.empty()) return columns;
  uses.clear();
  for (const auto& [name, place] : FindByPattern(sheet, platform.max_score_heading)) {
    full_scores.emplace(numbered(name), place);
  }
  return columns;
}

absl::StatusOr<std::vector<ExerciseColumn>> UsersColumns(TableReader& sheet,
                                                         const ColumnAliases& aliases) {
  ABSL_ASSIGN_OR_RETURN(const PlacesByName scores, Claim(sheet, aliases, "score"));
  std::vector<ExerciseColumn> columns;
  for (const auto& [name, place] : scores) {
    if (!columns.empty() && columns.back().id == name) {
      columns.back().fallback_places.push_back(place);
    } else {
      columns.push_back({name, place});
    }
  }
  if (!scores.empty()) return columns;
  for (const size_t place : sheet.other_places()) {
    if (!sheet.IsUsed(place)) columns.push_back({sheet.headings()[place], place});
  }
  return columns;
}

// Gives each column the place that has its name. Returns the headings of those that find none.
Cells PairUp(const TableReader& sheet, const PlacesByName& places,
             std::optional<size_t> ExerciseColumn::* field, std::vector<ExerciseColumn>& columns) {
  Cells unpaired;
  for (ExerciseColumn& column : columns) {
    if (const auto found = places.find(column.id); found != places.end()) {
      column.*field = found->second;
    } else {
      unpaired.push_back(sheet.headings()[column.place]);
    }
  }
  return unpaired;
}

// Keeps the candidates that hold scores, each with its full score.
absl::StatusOr<std::vector<ExerciseColumn>> WithFullScores(TableReader& sheet, FullScores where,
                                                           std::vector<ExerciseColumn> candidates) {
  std::vector<ExerciseColumn> columns;
  Cells lacking;
  std::string_view lacked;
  std::optional<size_t> taken;
  for (ExerciseColumn& column : candidates) {
    if (column.place == taken) continue;  // It belongs to the column before it.
    const std::string& heading = sheet.headings()[column.place];
    if (const std::string_view fault = AddFullScore(sheet.headings(), where, column);
        !fault.empty()) {
      lacked = fault;
      lacking.push_back(heading);
      continue;
    }
    taken = column.max_score_place.value_or(column.place);
    if (column.max_score == 0) continue;  // The question is not graded.
    columns.push_back(std::move(column));
  }
  ABSL_RETURN_IF_ERROR(RefuseLacking(lacking, lacked));
  return columns;
}

absl::StatusOr<std::vector<ExerciseColumn>> FindColumns(TableReader& sheet,
                                                        const Platform* platform,
                                                        const CourseFiles& files) {
  ABSL_ASSIGN_OR_RETURN(PlacesByName full_scores, Claim(sheet, files.aliases, "max_score"));
  ABSL_ASSIGN_OR_RETURN(const PlacesByName times, Claim(sheet, files.aliases, "occurred_at"));
  std::vector<ExerciseColumn> columns;
  if (platform == nullptr) {
    ABSL_ASSIGN_OR_RETURN(columns, UsersColumns(sheet, files.aliases));
  } else {
    columns = PlatformsColumns(sheet, *platform, full_scores);
  }
  std::erase_if(columns, [&](const ExerciseColumn& column) {
    return !files.exercise_columns.empty() &&
           !IsAmong(sheet.headings()[column.place], files.exercise_columns);
  });
  std::ranges::sort(columns, {}, &ExerciseColumn::place);
  const FullScores usual = platform != nullptr ? platform->full_scores : FullScores::kNowhere;
  ABSL_ASSIGN_OR_RETURN(
      columns, WithFullScores(sheet, files.full_scores.value_or(usual), std::move(columns)));
  if (!full_scores.empty() || (platform != nullptr && !platform->max_score_heading.empty())) {
    ABSL_RETURN_IF_ERROR(
        RefuseLacking(PairUp(sheet, full_scores, &ExerciseColumn::max_score_place, columns),
                      "a column of full scores"));
  }
  if (!times.empty()) {
    ABSL_RETURN_IF_ERROR(RefuseLacking(PairUp(sheet, times, &ExerciseColumn::time_place, columns),
                                       "a column of times"));
  }
  return columns;
}

}  // namespace

std::string_view ExerciseColumn::ScoreIn(const TableReader& row) const {
  std::string_view cell = row.CellAt(place);
  for (const size_t other : fallback_places) {
    if (IsMissing(cell)) cell = row.CellAt(other);
  }
  return cell;
}

bool ExerciseColumn::IsSkippedIn(const TableReader& row) const {
  // An answer in several parts has commas between them.
  return answer_place &&
         row.CellAt(*answer_place).find_first_not_of(", ") == std::string_view::npos;
}

absl::StatusOr<std::vector<ExerciseColumn>> FindExerciseColumns(TableReader& sheet,
                                                                const Platform* platform,
                                                                const CourseFiles& files) {
  if (!Columns().PlacesOf("exercise_id", sheet.headings()).empty()) {
    return absl::InvalidArgumentError(
        "a file with a column exercise_id is a list; give it as --responses");
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<ExerciseColumn> columns, FindColumns(sheet, platform, files));
  std::set<std::string> ids;
  for (ExerciseColumn& column : columns) {
    const auto given = files.full_score_by_heading.find(sheet.headings()[column.place]);
    if (given != files.full_score_by_heading.end()) column.max_score = given->second;
    if (!files.options.has_literal_ids) column.id = std::string(IdIn(column.id));
    if (!ids.insert(column.id).second)
      return absl::InvalidArgumentError("two columns are named " + column.id);
    ABSL_RETURN_IF_ERROR(sheet.Use(column.place));
    ABSL_RETURN_IF_ERROR(sheet.Use(column.max_score_place.value_or(column.place)));
  }
  for (const std::string& heading : std::views::keys(files.full_score_by_heading)) {
    if (std::ranges::count(sheet.headings(), heading) == 0) {
      return BadCell("--max-score-of", heading, "is no column's heading");
    }
  }
  if (columns.empty() && !files.exercise_columns.empty()) {
    return BadCell("--exercise-column", files.exercise_columns.front(), "fits no column");
  }
  if (columns.empty()) {
    return absl::InvalidArgumentError(
        platform == nullptr
            ? "there is no column besides the ids"
            : absl::StrCat("no column has a question's scores; --from ", platform->name, " reads ",
                           platform->report, ", with a score for each question"));
  }
  if (platform == nullptr && !files.full_scores && !columns[0].max_score_place) {
    ABSL_RETURN_IF_ERROR(RefuseUnreadFullScores(columns));
  }
  return columns;
}

}  // namespace cogd
