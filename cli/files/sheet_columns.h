#pragma once

#include <cstddef>
#include <optional>
#include <string>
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
};

// Goes by the headings. Without a platform, every other column with a name is an exercise.
absl::StatusOr<std::vector<ExerciseColumn>> FindExerciseColumns(
    TableReader& sheet, const Platform* platform, std::optional<FullScores> full_scores);

}  // namespace cogd
