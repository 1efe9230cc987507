#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

#include "model/course/id_index.h"
#include "model/course/labels.h"
#include "model/evaluation/folds.h"

// The files that choose or record a fold of `evaluate`.
namespace cogd {

// Reads one id from each line. Each must be one of `known`, and one of those must be left over.
absl::StatusOr<IdIndex> ReadTestStudents(const std::string& path, const IdIndex& known);

// Lays the fold out as `simulate` does a course, so that any program can repeat it.
absl::Status WriteFold(const std::filesystem::path& folder, const Fold& fold,
                       const LabelsByExercise& true_labels);

}  // namespace cogd
