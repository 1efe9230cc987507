#pragma once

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

  // For a sheet: the headings of its scores. The first group is the exercise's id.
  std::string_view exercise_heading;
  std::string_view max_score_heading;  // If the full scores have columns, with the same group.
  FullScores full_scores = FullScores::kNowhere;
  bool numbers_exercises = false;  // So every quiz has the same ids.
  bool needs_time = false;         // A row without a time is not a finished attempt.

  bool is_sheet() const { return !exercise_heading.empty(); }
};

const std::vector<Platform>& Platforms();
// These two give null if there is none.
const Platform* PlatformNamed(std::string_view name);
const Platform* PlatformLike(const Cells& header);

// As in "this looks like Moodle's quiz grades; give it as --responses with --from moodle".
std::string AdviceFor(const Platform& platform);

}  // namespace cogd
