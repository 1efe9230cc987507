#include <optional>
#include <string>
#include <utility>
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
#include "model/evaluation/forward_figures.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::Status CheckPredictsForward(const std::string& model) {
  ABSL_ASSIGN_OR_RETURN(const Recipe recipe, Catching(absl::StatusCode::kInvalidArgument,
                                                      [&] { return ParseRecipe(model); }));
  if (PredictsForward(recipe.method)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      model +
      " cannot follow a student whom it was not trained on; with --forward, use dcd, bkt or dkt");
}

// `course` has every attempt, and `policy` says which of them are evidence for cogd's own model.
absl::StatusOr<std::vector<double>> MeasureOnStudentFold(const KnownCourse& course,
                                                         const IdIndex& chosen,
                                                         AttemptPolicy policy, FoldRun run,
                                                         ShowProgress show) {
  const bool is_ours = run.trainer.model == kDefaultModel;
  if (is_ours) run.fold.attempt_policy = policy;
  const Fold fold = MakeStudentFold(course.data, course.labels, run.fold, chosen);
  const std::vector<HeldOutStudent> students = HeldOutStudents(fold);
  const absl::Time start = absl::Now();
  std::optional<Model> model;
  std::vector<double> predictions;
  if (is_ours) {
    ABSL_ASSIGN_OR_RETURN(model, TrainModel(fold.training, fold.labels, run.trainer, show));
    predictions = PredictNextAnswers(*model, students, policy);
  } else {
    ABSL_ASSIGN_OR_RETURN(
        const Estimates estimates,
        TrainForComparison(fold.training, ToForwardQueries(fold, students), run.trainer, show));
    predictions.assign(estimates.predictions.begin(), estimates.predictions.end());
  }
  const double seconds = absl::ToDoubleSeconds(absl::Now() - start);
  if (!run.fold_folder.empty()) {
    // The kept fold has every attempt, whichever model comes last.
    run.fold.attempt_policy.reset();
    ABSL_RETURN_IF_ERROR(WriteFold(run.fold_folder,
                                   MakeStudentFold(course.data, course.labels, run.fold, chosen),
                                   course.labels));
    ABSL_RETURN_IF_ERROR(CreateFolder(run.results_folder));
    ABSL_RETURN_IF_ERROR(WritePredictions(run.results_folder, predictions, fold.held_out));
  }
  const ForwardFigures got = MeasureForward(predictions, students);
  ProficiencyErrors errors;
  if (model) errors = MeasurePath(*model, students, policy, course.true_proficiency);
  return std::vector{got.auc,       got.accuracy,  got.rmse,          got.calibration_error,
                     got.first_auc, errors.Rmse(), errors.Coverage(), seconds};
}

}  // namespace

absl::Status EvaluateForward(const EvaluateOptions& options) {
  for (const std::string& model : options.models) ABSL_RETURN_IF_ERROR(CheckPredictsForward(model));
  CourseFiles files = options.files;
  const AttemptPolicy policy = std::exchange(files.attempt_policy, AttemptPolicy::kAll);
  ABSL_ASSIGN_OR_RETURN(const KnownCourse course,
                        ReadKnownCourse(files, options.true_proficiency_path, TrueTimes::kAllowed));
  course.account.Print(std::cerr);
  IdIndex chosen;
  if (!options.test_students_path.empty()) {
    ABSL_ASSIGN_OR_RETURN(chosen,
                          ReadTestStudents(options.test_students_path, course.data.students));
  } else if (course.data.students.size() < kFoldCount) {
    return absl::InvalidArgumentError(absl::StrCat(files.responses,
                                                   " has too few students to make ", kFoldCount,
                                                   " folds; use --test-students"));
  }
  return CompareModels(options, course.data.tree,
                       {{"auc"},
                        {"acc"},
                        {"rmse"},
                        {"ece"},
                        {"first_auc"},
                        {"proficiency_rmse"},
                        {"coverage"},
                        {"seconds", 1}},
                       [&](const FoldRun& run, ShowProgress show) {
                         return MeasureOnStudentFold(course, chosen, policy, run, show);
                       });
}

}  // namespace cogd
