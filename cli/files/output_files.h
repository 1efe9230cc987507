#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "cli/output/table_writer.h"
#include "model/course/data_set.h"
#include "model/evaluation/fit_results.h"

// The files that the commands without a server write.
namespace cogd {

// These write files in the layouts that the commands read.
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

// These write the three results, each under its own name in `folder`. `data` is what was trained
// on.
absl::Status WriteProficiency(const std::filesystem::path& folder, const FitResults& results,
                              const DataSet& data, const TakeDiagnosis& also = nullptr);
absl::Status WriteExerciseConcepts(const std::filesystem::path& folder, const FitResults& results,
                                   const DataSet& data, const LabelsByExercise& labels);
absl::Status WritePredictions(const std::filesystem::path& folder,
                              std::span<const double> predictions, std::span<const Pair> pairs);

}  // namespace cogd
