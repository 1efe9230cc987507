#include <filesystem>
#include <iostream>
#include <span>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/commands/commands.h"
#include "cli/files/input_files.h"
#include "cli/files/output_files.h"
#include "cli/offline_training.h"
#include "cli/progress_bar.h"
#include "cli/report/report.h"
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

// Both files come from one pass, since diagnosing takes long in a large course.
absl::Status WriteDiagnoses(const FitOptions& options, const Findings& findings,
                            const DataSet& data) {
  const std::filesystem::path out = options.out_folder;
  ClassSummary summary(data.tree);
  const auto count_in = [&](int student, std::span<const Proficiency> diagnosis) {
    if (findings.model) summary.Add(data.students.ids()[student], diagnosis);
  };
  if (!options.without_proficiency) {
    ABSL_RETURN_IF_ERROR(WriteProficiency(out, findings, data, count_in));
  } else if (findings.model) {
    ForEachDiagnosis(findings, data.students.size(), count_in);
  }
  if (!findings.model) return absl::OkStatus();
  return WriteReport(out / "report.html", {.title = "Course report",
                                           .tree = data.tree,
                                           .students = std::move(summary),
                                           .coverage = MeasureCoverage(*findings.model),
                                           .record = findings.model->record});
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

  ABSL_ASSIGN_OR_RETURN(const Findings findings,
                        TrainWithProgressBar(data, labels, pairs, options.trainer));
  ABSL_RETURN_IF_ERROR(WriteDiagnoses(options, findings, data));
  ABSL_RETURN_IF_ERROR(WriteExerciseConcepts(out, findings, data, labels));
  if (!options.pairs_path.empty()) {
    ABSL_RETURN_IF_ERROR(WritePredictions(out, findings, pairs));
  }
  return PrintSummary(data, options.format);
}

}  // namespace cogd
