#include <filesystem>
#include <iostream>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "cli/commands/compare_models.h"
#include "cli/commands/offline_commands.h"
#include "cli/commands/offline_training.h"
#include "cli/commands/results.h"
#include "cli/files/fold_files.h"
#include "cli/files/input_files.h"
#include "model/course/practice_or_exam.h"
#include "model/evaluation/figures.h"
#include "model/evaluation/folds.h"

namespace cogd {
namespace {

absl::Status WriteResults(const std::filesystem::path& folder, const FitResults& results,
                          const Fold& fold) {
  ABSL_RETURN_IF_ERROR(CreateFolder(folder));
  ABSL_RETURN_IF_ERROR(WriteProficiency(folder, results, fold.training));
  ABSL_RETURN_IF_ERROR(WriteExerciseConcepts(folder, results, fold.training, fold.labels));
  return WritePredictions(folder, results.predictions, fold.held_out);
}

absl::StatusOr<std::vector<double>> MeasureOnRandomFold(const KnownCourse& course,
                                                        const FoldRun& run, ShowProgress show) {
  const Fold fold = MakeFold(course.data, course.labels, run.fold);
  const absl::Time start = absl::Now();
  ABSL_ASSIGN_OR_RETURN(
      const FitResults results,
      TrainOffline(fold.training, fold.labels, fold.training, fold.held_out, run.trainer, show));
  const double seconds = absl::ToDoubleSeconds(absl::Now() - start);
  if (!run.fold_folder.empty()) {
    ABSL_RETURN_IF_ERROR(WriteFold(run.fold_folder, fold, course.labels));
    ABSL_RETURN_IF_ERROR(WriteResults(run.results_folder, results, fold));
  }
  const Figures got = Measure(results, fold, course.labels, course.true_proficiency);
  return std::vector{
      got.auc,          got.accuracy,      got.rmse,          got.calibration_error, got.doa,
      got.doa_held_out, got.hit_rate_at_1, got.hit_rate_at_2, got.proficiency_rmse,  got.coverage,
      seconds};
}

}  // namespace

absl::Status Evaluate(const EvaluateOptions& options) {
  ABSL_ASSIGN_OR_RETURN(KnownCourse course,
                        ReadKnownCourse(options.files, options.true_proficiency_path));
  course.account.Print(std::cerr);
  SortIfFixedExam(course.data);
  if (std::ssize(course.data.scores.entries) < kFoldCount) {
    return absl::InvalidArgumentError(absl::StrCat(
        options.files.responses, " has too few answers to make ", kFoldCount, " folds"));
  }
  return CompareModels(options, course.data.tree,
                       {{"auc"},
                        {"acc"},
                        {"rmse"},
                        {"ece"},
                        {"doa"},
                        {"doa_held_out"},
                        {"hr1"},
                        {"hr2"},
                        {"proficiency_rmse"},
                        {"coverage"},
                        {"seconds", 1}},
                       [&](const FoldRun& run, ShowProgress show) {
                         return MeasureOnRandomFold(course, run, show);
                       });
}

}  // namespace cogd
