#include <filesystem>
#include <iostream>
#include <span>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/commands/commands.h"
#include "cli/input_files.h"
#include "cli/offline_training.h"
#include "cli/output_files.h"
#include "cli/progress_bar.h"
#include "model/recipe.h"
#include "server/errors.h"

namespace cogd {
namespace {

absl::StatusOr<Findings> TrainWithProgressBar(const DataSet& data, const LabelsByExercise& labels,
                                              std::span<const Pair> pairs,
                                              const TrainerOptions& options) {
  ProgressBar bar;
  absl::StatusOr<Findings> findings = TrainOffline(
      data, labels, pairs, options,
      [&](const storage::JobProgress& progress) { bar.Show(progress.stage, progress.done); });
  if (findings.ok()) bar.Show("trained", 1);
  return findings;
}

absl::Status PrintSummary(const DataSet& data, Format format) {
  TableWriter table(std::cout, format, {"students", "exercises", "labelled_exercises", "answers"});
  table.Add({data.students.size(), data.exercises.size(), data.CountLabelled(),
             std::ssize(data.scores.entries)});
  return table.Finish();
}

}  // namespace

absl::Status Fit(const FitOptions& options) {
  ABSL_RETURN_IF_ERROR(Catching(absl::StatusCode::kInvalidArgument, [&] {
                         return ParseRecipe(options.trainer.model, options.trainer.ablation);
                       }).status());
  ABSL_ASSIGN_OR_RETURN(const ConceptTree tree, ReadConcepts(options.files.concepts));
  LabelsByExercise labels;
  if (!options.files.labels.empty()) {
    ABSL_ASSIGN_OR_RETURN(labels, ReadLabels(options.files.labels, tree));
  }
  std::vector<Pair> pairs;
  if (!options.pairs_path.empty()) {
    ABSL_ASSIGN_OR_RETURN(pairs, ReadPairs(options.pairs_path));
  }
  ABSL_ASSIGN_OR_RETURN(const DataSet data, ReadDataSet(options.files.responses, tree, labels));
  const std::filesystem::path out = options.out_folder;
  ABSL_RETURN_IF_ERROR(CreateFolder(out));

  ABSL_ASSIGN_OR_RETURN(const Findings findings,
                        TrainWithProgressBar(data, labels, pairs, options.trainer));
  if (!options.without_proficiency) {
    ABSL_RETURN_IF_ERROR(WriteProficiency(out, findings, data));
  }
  ABSL_RETURN_IF_ERROR(WriteExerciseConcepts(out, findings, data, labels));
  if (!options.pairs_path.empty()) {
    ABSL_RETURN_IF_ERROR(WritePredictions(out, findings, pairs));
  }
  return PrintSummary(data, options.format);
}

}  // namespace cogd
