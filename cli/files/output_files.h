#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "cli/output/table_writer.h"
#include "model/course/data_set.h"

// Writes a course to files, in the layouts that the commands read.
namespace cogd {

inline ColumnNames ResponseColumns() { return {"student_id", "exercise_id", "score"}; }
inline ColumnNames PairColumns() { return {"student_id", "exercise_id"}; }
absl::Status WriteConcepts(const std::filesystem::path& path, const ConceptTree& tree,
                           const Catalogue& catalogue = {});
absl::Status WriteExercises(const std::filesystem::path& path, const Catalogue& catalogue);
absl::Status WriteLabels(const std::filesystem::path& path, const ConceptTree& tree,
                         const LabelsByExercise& labels);

// Writes a CSV file that has the column occurred_at after `columns` if `has_times`.
using AddTimedRow = absl::FunctionRef<void(std::vector<Cell> cells, AsOf time)>;
absl::Status WriteTimedRows(const std::filesystem::path& path, ColumnNames columns, bool has_times,
                            absl::FunctionRef<void(AddTimedRow)> add_rows);

}  // namespace cogd
