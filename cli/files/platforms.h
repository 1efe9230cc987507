#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/files/course_files.h"
#include "cli/tables/columns.h"

namespace cogd {

// The layout of a platform's export. Headings are given as patterns for Matches().
struct Platform {
  std::string_view name;                // As --from takes it.
  std::string_view report;              // What the platform calls the export.
  std::vector<std::string_view> signs;  // A header that matches all of these looks like this one.
  std::vector<KnownHeadings> columns;
  std::string_view passed_over;
  ScoreWords words;
  std::vector<std::string> concept_separators;
  std::string_view no_concept;  // What it writes for an exercise without one.

  // For a sheet: the headings of its scores. The first group is the exercise's id.
  std::string_view exercise_heading;
  std::string_view max_score_heading;  // If the full scores have columns, with the same group.
  FullScores full_scores = FullScores::kNowhere;
  bool numbers_exercises = false;  // So every quiz has the same ids.
  // If an export has the whole course, under titles that may change: the pattern of those.
  std::string_view course_titles;
  bool has_penalties = false;    // A wrong answer may have a negative mark.
  std::string_view wrong_count;  // The heading of a row's count of answers that were marked wrong.
  // Finds the column of the time at which an attempt was finished. Other rows have none in it.
  std::optional<size_t> (*find_finish)(const Cells& header) = nullptr;
  std::string_view remark;  // For the account.

  bool is_sheet() const { return !exercise_heading.empty(); }
};

const std::vector<Platform>& Platforms();
// These two give null if there is none.
const Platform* PlatformNamed(std::string_view name);
const Platform* PlatformLike(const Cells& header);

// As in "this looks like Moodle's quiz grades; give it as --responses with --from moodle".
std::string AdviceFor(const Platform& platform);

}  // namespace cogd
