#include <cstdint>
#include <filesystem>
#include <iostream>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/commands/exam_files.h"
#include "cli/commands/offline_commands.h"
#include "cli/commands/offline_training.h"
#include "cli/commands/results.h"
#include "cli/files/input_files.h"
#include "cli/output/progress_bar.h"
#include "cli/report/cohort.h"
#include "cli/report/page.h"
#include "model/gate/notices.h"
#include "model/recipe/recipe.h"
#include "queries/exercises.h"
#include "queries/training_record.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::StatusOr<FitResults> TrainWithProgressBar(const KnownCourse& course,
                                                std::span<const Pair> pairs,
                                                const OfflineOptions& options) {
  ProgressBar bar;
  absl::StatusOr<FitResults> results = TrainOffline(
      course.data, course.labels, course.all_attempts ? *course.all_attempts : course.data, pairs,
      options, [&](const Progress& progress) { bar.Show(progress.stage, progress.done); });
  if (results.ok()) bar.Show("trained", 1);
  return results;
}

// Both files come from one pass, since diagnosing takes long in a large course.
absl::Status WriteDiagnoses(const FitOptions& options, const FitResults& results,
                            const DataSet& data, report::v1::CourseReport course) {
  const std::filesystem::path out = options.out_folder;
  Cohort summary(data.tree);
  const auto count_in = [&](int student, const StudentResult& result) {
    if (results.model)
      summary.Add(data.students.ids()[student], result.by_node, result.is_mastered);
  };
  if (!options.without_proficiency) {
    ABSL_RETURN_IF_ERROR(WriteProficiency(out, results, data, count_in));
  } else if (results.model) {
    ForEachDiagnosis(results, data.students.size(), count_in);
  }
  if (!results.model) return absl::OkStatus();
  for (const std::string& notice : NoticesOn(*results.model, data)) {
    std::cerr << "note: " << Printable(notice) << '\n';
    course.add_notices(notice);
  }
  *course.mutable_cohort() = summary.Describe();
  DescribeCoverage(*results.model, *course.mutable_coverage());
  DescribeTrainingRecord(results.model->record, *course.mutable_record());
  report::v1::Report report = NewReport("Course report", data.tree, kDefaultMasteryThreshold);
  *report.mutable_course() = std::move(course);
  return WriteReport(out / "report.html", report);
}

absl::Status PrintSummary(const DataSet& data, Format format) {
  TableWriter table(std::cout, format, {"students", "exercises", "labelled_exercises", "answers"});
  int64_t exercises = data.exercises.size();
  int64_t labelled = data.CountLabelled();
  for (const std::string& id : std::views::keys(data.catalogue.exercises)) {
    if (data.exercises.Find(id)) continue;
    ++exercises;
    const auto labels = data.unanswered_labels.find(id);
    if (labels != data.unanswered_labels.end() && !labels->second.given.empty()) ++labelled;
  }
  table.Add({data.students.size(), exercises, labelled, data.CountResponses()});
  return table.Finish();
}

}  // namespace

absl::Status Fit(const FitOptions& options) {
  ABSL_RETURN_IF_ERROR(Catching(absl::StatusCode::kInvalidArgument, [&] {
                         return ParseRecipe(options.trainer.model, options.trainer.ablation);
                       }).status());
  ABSL_ASSIGN_OR_RETURN(const ExamChoices exam_choices, ReadExamChoices(options));
  std::vector<Pair> pairs;
  if (!options.pairs_path.empty()) {
    ABSL_ASSIGN_OR_RETURN(pairs, ReadPairs(options.pairs_path, options.files));
  }
  ABSL_ASSIGN_OR_RETURN(const KnownCourse course, ReadKnownCourse(options.files));
  course.account.Print(std::cerr);
  const DataSet& data = course.data;
  const std::filesystem::path out = options.out_folder;
  ABSL_RETURN_IF_ERROR(CreateFolder(out));
  const std::string notice = LeftOutNotice(data.left_out, data.left_out + data.CountResponses());
  if (!notice.empty()) std::cerr << "note: " << notice << '\n';

  ABSL_ASSIGN_OR_RETURN(const FitResults results,
                        TrainWithProgressBar(course, pairs, options.trainer));
  for (const auto& [stage, cause] :
       results.model ? results.model->record.left_out : std::vector<LeftOutStage>()) {
    std::cerr << "note: a stage failed and was left out: " << stage << ": " << cause << '\n';
  }
  report::v1::CourseReport exam;
  if (results.model) {
    ABSL_ASSIGN_OR_RETURN(exam, WriteExamFiles(out, *results.model, data, exam_choices));
  }
  ABSL_RETURN_IF_ERROR(WriteDiagnoses(options, results, data, std::move(exam)));
  ABSL_RETURN_IF_ERROR(WriteExerciseConcepts(out, results, data, course.labels));
  if (!options.pairs_path.empty()) {
    ABSL_RETURN_IF_ERROR(WritePredictions(out, results.predictions, pairs));
  }
  return PrintSummary(data, options.format);
}

}  // namespace cogd
