#include "cli/commands/exam_files.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/commands/exam_tables.h"
#include "cli/files/account.h"
#include "cli/files/group_file.h"
#include "cli/report/bank_sample.h"
#include "messages/scale_messages.h"
#include "queries/exercises.h"

namespace cogd {
namespace {

absl::StatusOr<NamedGroup> GroupNamed(const std::map<std::string, ListedGroup>& groups,
                                      const std::string& path, const std::string& id) {
  if (const auto found = groups.find(id); found != groups.end()) {
    return NamedGroup{id, {found->second.student_ids.begin(), found->second.student_ids.end()}};
  }
  const auto ids = std::views::keys(groups);
  return absl::InvalidArgumentError(
      absl::StrCat(path, " has no group ", Quoted(id), ", but ",
                   SomeOf(std::vector<std::string>(ids.begin(), ids.end()))));
}

BankAnswers StudentInBank(const Model& model, const DataSet& data, int student) {
  return AnswersInBank(model, data.ResponsesOf(student), AttemptPolicy::kAll);
}

absl::Status WriteScores(std::ostream& out, const Model& model, const DataSet& data,
                         const ReportingScale& reporting) {
  std::vector<OverallScore> scores(data.students.size());
  ForEachStudent(data.students.size(), [&](int student) {
    scores[student] = ScoreOverall(model, StudentInBank(model, data, student), reporting);
  });
  ScoreTable table(out, Format::kCsv);
  for (int student = 0; student < data.students.size(); ++student) {
    table.Add(data.students.ids()[student], DescribeScore(scores[student], reporting), 0);
  }
  return table.Finish();
}

v1::MeasureBiasResponse BiasBetween(const Model& model, const DataSet& data,
                                    const NamedGroup& reference, const NamedGroup& focal) {
  SparseRows scores;
  for (const NamedGroup* group : {&reference, &focal}) {
    for (const std::string& id : group->student_ids) {
      const std::optional<int> student = data.students.Find(id);
      scores.AddRow(student ? StudentInBank(model, data, *student).scores : std::vector<Entry>());
    }
  }
  v1::MeasureBiasResponse bias;
  DescribeBias(model, reference, focal, scores, bias);
  return bias;
}

}  // namespace

absl::StatusOr<ExamChoices> ReadExamChoices(const FitOptions& options) {
  ExamChoices choices;
  ABSL_ASSIGN_OR_RETURN(const v1::ReportingScale changes, ToMessage(options.scale));
  ABSL_ASSIGN_OR_RETURN(choices.reporting, WithChanges({}, changes));
  const std::string& path = options.groups_path;
  if (path.empty()) return choices;
  ABSL_ASSIGN_OR_RETURN(const auto groups,
                        ReadGroups(path, options.files.aliases, options.files.options));
  ABSL_ASSIGN_OR_RETURN(NamedGroup reference, GroupNamed(groups, path, options.group_ids.at(0)));
  ABSL_ASSIGN_OR_RETURN(NamedGroup focal, GroupNamed(groups, path, options.group_ids.at(1)));
  ABSL_RETURN_IF_ERROR(CheckComparable(reference, focal));
  choices.groups.emplace(std::move(reference), std::move(focal));
  return choices;
}

absl::StatusOr<report::v1::CourseReport> WriteExamFiles(const std::filesystem::path& folder,
                                                        const Model& model, const DataSet& data,
                                                        const ExamChoices& choices) {
  report::v1::CourseReport evidence;
  if (!model.HasBank()) return evidence;
  ABSL_RETURN_IF_ERROR(WriteFile(folder / "scores.csv", [&](std::ostream& out) {
    return WriteScores(out, model, data, choices.reporting);
  }));

  std::vector<std::string> ids = model.exercise_ids.ids();
  std::ranges::sort(ids);
  v1::ListExercisesResponse bank;
  for (const std::string& id : ids) *bank.add_exercises() = DescribeExercise(model, id);
  ABSL_RETURN_IF_ERROR(WriteFile(folder / "parameters.csv", [&](std::ostream& out) {
    return WriteBank(out, Format::kCsv, {&bank, 1});
  }));
  AddToBankSample(bank, evidence);

  DescribePrecision(model, *evidence.mutable_precision());
  ABSL_RETURN_IF_ERROR(
      WriteCsvFile(folder / "precision.csv", PrecisionColumns(),
                   [&](TableWriter& table) { AddPrecision(table, evidence.precision()); }));
  for (const int exercise : ExercisesWithOptions(model, /*flagged_only=*/true)) {
    if (evidence.suspects_size() == kMaxReportedRows) break;
    *evidence.add_suspects() = DescribeOptions(model, exercise);
  }
  if (!data.chosen.choices.empty()) {
    ABSL_RETURN_IF_ERROR(
        WriteCsvFile(folder / "options.csv", OptionColumns(), [&](TableWriter& table) {
          for (const int exercise : ExercisesWithOptions(model, /*flagged_only=*/false)) {
            AddOptions(table, DescribeOptions(model, exercise));
          }
        }));
  }
  if (const auto& groups = choices.groups) {
    const v1::MeasureBiasResponse bias = BiasBetween(model, data, groups->first, groups->second);
    ABSL_RETURN_IF_ERROR(WriteCsvFile(folder / "bias.csv", BiasColumns(),
                                      [&](TableWriter& table) { AddBias(table, bias); }));
  }
  return evidence;
}

}  // namespace cogd
