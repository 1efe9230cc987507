#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/files/course_files.h"
#include "cli/files/platforms.h"
#include "cli/tables/table_reader.h"

namespace cogd {

// Where a sheet has the scores of one exercise.
struct ExerciseColumn {
  std::string id;
  size_t place;
  std::optional<double> max_score;
  std::optional<size_t> max_score_place;
  std::optional<size_t> time_place;
  std::optional<size_t> answer_place;
  std::vector<size_t> fallback_places;  // Where the score is if the places before are blank.

  std::string_view ScoreIn(const TableReader& row) const;
  // Whether the row has a place for the student's answer, and nothing in it.
  bool IsSkippedIn(const TableReader& row) const;
};

// Goes by the headings. Without a platform or patterns, every other column with a name is an
// exercise.
absl::StatusOr<std::vector<ExerciseColumn>> FindExerciseColumns(TableReader& sheet,
                                                                const Platform* platform,
                                                                const CourseFiles& files);

// How to tell cogd which columns of a sheet are its exercises. It ends a message.
inline constexpr std::string_view kColumnAdvice =
    "choose the exercises with --exercise-column, or leave out other columns with --ignore-column, "
    "where * stands for any text; if an exercise has several columns, name them as in --column "
    "\"score=Points *\", \"max_score=Out of *\" and \"occurred_at=Time *\"";

}  // namespace cogd
