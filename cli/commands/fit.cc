#include <filesystem>
#include <iostream>
#include <span>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/commands/offline_commands.h"
#include "cli/commands/offline_training.h"
#include "cli/files/input_files.h"
#include "cli/files/output_files.h"
#include "cli/output/progress_bar.h"
#include "cli/report/report.h"
#include "model/recipe/recipe.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::StatusOr<FitResults> TrainWithProgressBar(const DataSet& data, const LabelsByExercise& labels,
                                                std::span<const Pair> pairs,
                                                const TrainerOptions& options) {
  ProgressBar bar;
  absl::StatusOr<FitResults> results =
      TrainOffline(data, labels, pairs, options,
                   [&](const Progress& progress) { bar.Show(progress.stage, progress.done); });
  if (results.ok()) bar.Show("trained", 1);
  return results;
}

// Both files come from one pass, since diagnosing takes long in a large course.
absl::Status WriteDiagnoses(const FitOptions& options, const FitResults& results,
                            const DataSet& data) {
  const std::filesystem::path out = options.out_folder;
  ClassSummary summary(data.tree);
  const auto count_in = [&](int student, std::span<const Proficiency> diagnosis) {
    if (results.model) summary.Add(data.students.ids()[student], diagnosis);
  };
  if (!options.without_proficiency) {
    ABSL_RETURN_IF_ERROR(WriteProficiency(out, results, data, count_in));
  } else if (results.model) {
    ForEachDiagnosis(results, data.students.size(), count_in);
  }
  if (!results.model) return absl::OkStatus();
  return WriteReport(out / "report.html", {.title = "Course report",
                                           .tree = data.tree,
                                           .students = std::move(summary),
                                           .coverage = MeasureCoverage(*results.model),
                                           .record = results.model->record});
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
  std::vector<Pair> pairs;
  if (!options.pairs_path.empty()) {
    ABSL_ASSIGN_OR_RETURN(pairs, ReadPairs(options.pairs_path, options.files.aliases));
  }
  ABSL_ASSIGN_OR_RETURN(const KnownCourse course, ReadKnownCourse(options.files));
  const DataSet& data = course.data;
  const LabelsByExercise& labels = course.labels;
  const std::filesystem::path out = options.out_folder;
  ABSL_RETURN_IF_ERROR(CreateFolder(out));

  ABSL_ASSIGN_OR_RETURN(const FitResults results,
                        TrainWithProgressBar(data, labels, pairs, options.trainer));
  ABSL_RETURN_IF_ERROR(WriteDiagnoses(options, results, data));
  ABSL_RETURN_IF_ERROR(WriteExerciseConcepts(out, results, data, labels));
  if (!options.pairs_path.empty()) {
    ABSL_RETURN_IF_ERROR(WritePredictions(out, results, pairs));
  }
  return PrintSummary(data, options.format);
}

}  // namespace cogd
