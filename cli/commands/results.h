#pragma once

#include <filesystem>
#include <initializer_list>
#include <span>
#include <string_view>

#include <absl/status/status.h>

#include "cli/output/table_writer.h"
#include "cogd/v1/diagnosis.pb.h"
#include "cogd/v1/exercise.pb.h"
#include "model/evaluation/fit_results.h"

// The three results, whose rows are the same from `fit` and from a server.
namespace cogd {

// The cells of any columns that a command adds after these.
using ExtraCells = std::initializer_list<Cell>;

ColumnNames ProficiencyColumns();
void AddProficiency(TableWriter& table, std::string_view student_id,
                    const v1::ConceptProficiency& entry, ExtraCells extra = {});

ColumnNames ExerciseConceptColumns();
void AddExerciseConcepts(TableWriter& table, const v1::Exercise& exercise, ExtraCells extra = {});

ColumnNames PredictionColumns();
void AddPrediction(TableWriter& table, const Pair& pair, double score, ExtraCells extra = {});

// These write each result under its own name in `folder`. `data` is what was trained on.
absl::Status WriteProficiency(const std::filesystem::path& folder, const FitResults& results,
                              const DataSet& data, const TakeDiagnosis& also = nullptr);
absl::Status WriteExerciseConcepts(const std::filesystem::path& folder, const FitResults& results,
                                   const DataSet& data, const LabelsByExercise& labels);
absl::Status WritePredictions(const std::filesystem::path& folder,
                              std::span<const double> predictions, std::span<const Pair> pairs);

}  // namespace cogd
