#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "cli/commands/offline_commands.h"
#include "cli/commands/offline_training.h"
#include "cli/commands/spread_table.h"

// Runs every model, ablation and share of labels that `evaluate` is asked to compare.
namespace cogd {

// One model on one fold.
struct FoldRun {
  FoldOptions fold;
  OfflineOptions trainer;
  // Where to keep the fold, and the model's results. Both are empty if nothing is to be kept.
  std::filesystem::path fold_folder;
  std::filesystem::path results_folder;
};

// Returns a value for each of the figures.
using MeasureRun =
    absl::FunctionRef<absl::StatusOr<std::vector<double>>(const FoldRun&, ShowProgress)>;

// Prints a row for each model, ablation and share. A failure still prints what was measured before.
absl::Status CompareModels(const EvaluateOptions& options, const ConceptTree& tree,
                           std::vector<SpreadTable::Figure> figures, MeasureRun measure);

}  // namespace cogd
