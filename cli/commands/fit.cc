#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/commands/commands.h"
#include "cli/input_files.h"
#include "cli/progress_bar.h"
#include "cli/result_columns.h"
#include "model/diagnosis.h"
#include "model/relabel.h"
#include "server/trainer.h"

namespace cogd {
namespace {

void AddProficiency(TableWriter& table, const Model& model, const DataSet& data) {
  for (int student = 0; student < data.students.size(); ++student) {
    const std::vector<Proficiency> diagnosis =
        Diagnose(model, Observe(model, data.scores.Row(student)), kDefaultMasteryThreshold);
    for (int node = 0; node < model.tree.node_count(); ++node) {
      const auto& [expected, lower, upper, mastery_probability, answers] = diagnosis[node];
      table.Add({data.students.ids()[student], model.tree.concepts()[node].id, expected, lower,
                 upper, mastery_probability, answers});
    }
  }
}

void AddExerciseConcepts(TableWriter& table, const Model& model) {
  std::vector<std::string> ids = model.exercise_ids.ids();
  std::ranges::sort(ids);
  for (const std::string& id : ids) {
    const Exercise& exercise = model.FindExercise(id);
    for (const auto& [leaf, probability] : exercise.Concepts()) {
      table.Add(
          {id, model.tree.LeafId(leaf), probability, SourceName(!exercise.labels.given.empty())});
    }
  }
}

void AddPredictions(TableWriter& table, const Model& model, const DataSet& data,
                    const std::vector<Pair>& pairs) {
  std::map<std::optional<int>, std::vector<size_t>> places_by_student;
  for (size_t place = 0; place < pairs.size(); ++place) {
    places_by_student[data.students.Find(pairs[place].student_id)].push_back(place);
  }
  std::vector<double> scores(pairs.size());
  for (const auto& [student, places] : places_by_student) {
    const Posterior posterior(model.covariance, Observe(model, student ? data.scores.Row(*student)
                                                                       : std::span<const Entry>()));
    for (const size_t place : places) {
      scores[place] = posterior.ExpectedScore(model.FindExercise(pairs[place].exercise_id).curve);
    }
  }
  for (size_t place = 0; place < pairs.size(); ++place) {
    table.Add({pairs[place].student_id, pairs[place].exercise_id, scores[place]});
  }
}

absl::StatusOr<TrainedModel> TrainWithProgressBar(const DataSet& data, const FitOptions& options) {
  ProgressBar bar;
  absl::StatusOr<TrainedModel> trained =
      RunTrainer(data, {options.device, options.seed}, [&](const storage::JobProgress& progress) {
        bar.Show(progress.stage, progress.done);
        return true;
      });
  if (trained.ok()) bar.Show("trained", 1);
  return trained;
}

absl::Status PrintSummary(const DataSet& data, Format format) {
  TableWriter table(std::cout, format, {"students", "exercises", "labelled_exercises", "answers"});
  table.Add({data.students.size(), data.exercises.size(), data.CountLabelled(),
             std::ssize(data.scores.entries)});
  return table.Finish();
}

}  // namespace

absl::Status Fit(const FitOptions& options) {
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

  ABSL_ASSIGN_OR_RETURN(const TrainedModel trained, TrainWithProgressBar(data, options));
  // As a server does, this adds the labelled exercises that nobody has answered.
  const Model model = Relabel(trained.model, tree, labels);

  ABSL_RETURN_IF_ERROR(
      WriteCsvFile(out / "proficiency.csv", ProficiencyColumns(),
                   [&](TableWriter& table) { AddProficiency(table, model, data); }));
  ABSL_RETURN_IF_ERROR(
      WriteCsvFile(out / "exercise_concepts.csv", ExerciseConceptColumns(),
                   [&](TableWriter& table) { AddExerciseConcepts(table, model); }));
  if (!options.pairs_path.empty()) {
    ABSL_RETURN_IF_ERROR(
        WriteCsvFile(out / "predictions.csv", PredictionColumns(),
                     [&](TableWriter& table) { AddPredictions(table, model, data, pairs); }));
  }
  return PrintSummary(data, options.format);
}

}  // namespace cogd
