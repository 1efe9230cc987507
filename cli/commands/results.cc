#include "cli/commands/results.h"

#include <cmath>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "cli/output/result_columns.h"
#include "queries/exercises.h"
#include "queries/proficiency.h"

namespace cogd {
namespace {

void AddResultRow(TableWriter& table, std::vector<Cell> cells, ExtraCells extra) {
  cells.insert(cells.end(), extra);
  table.Add(cells);
}

v1::Exercise FittedExercise(const FitResults& results, const DataSet& data,
                            const LabelsByExercise& labels, const std::string& id) {
  if (results.model) return DescribeExercise(*results.model, id);
  Exercise exercise;
  if (const auto given = labels.find(id); given != labels.end()) exercise.labels = given->second;
  if (const std::optional<int> answered = data.exercises.Find(id)) {
    exercise.inferred = results.inferred[*answered];
  }
  return DescribeExercise(data.tree, id, exercise);
}

}  // namespace

ColumnNames ProficiencyColumns() {
  return {"student_id", "concept_id",          "proficiency", "lower",
          "upper",      "mastery_probability", "answers"};
}

void AddProficiency(TableWriter& table, std::string_view student_id,
                    const v1::ConceptProficiency& entry, ExtraCells extra) {
  // A model for comparison has no interval, and does not count answers.
  const Cell answers = std::isnan(entry.lower()) ? Cell(kNoValue) : Cell(entry.answers());
  AddResultRow(table,
               {student_id, entry.concept_id(), entry.proficiency(), entry.lower(), entry.upper(),
                entry.mastery_probability(), answers},
               extra);
}

ColumnNames ExerciseConceptColumns() {
  return {"exercise_id", "concept_id", "probability", "source"};
}

void AddExerciseConcepts(TableWriter& table, const v1::Exercise& exercise, ExtraCells extra) {
  for (const v1::ExerciseConcept& entry : exercise.concepts()) {
    const bool is_given = entry.source() == v1::ExerciseConcept::SOURCE_GIVEN;
    AddResultRow(
        table,
        {exercise.exercise_id(), entry.concept_id(), entry.probability(), SourceName(is_given)},
        extra);
  }
}

ColumnNames PredictionColumns() { return {"student_id", "exercise_id", "predicted_score"}; }

void AddPrediction(TableWriter& table, const Pair& pair, double score, ExtraCells extra) {
  AddResultRow(table, {pair.student_id, pair.exercise_id, score}, extra);
}

absl::Status WriteProficiency(const std::filesystem::path& folder, const FitResults& results,
                              const DataSet& data, const TakeDiagnosis& also) {
  return WriteCsvFile(folder / "proficiency.csv", ProficiencyColumns(), [&](TableWriter& table) {
    v1::ConceptProficiency entry;
    ForEachDiagnosis(results, data.students.size(), [&](int student, const StudentResult& result) {
      if (also) also(student, result);
      for (int node = 0; node < data.tree.node_count(); ++node) {
        Describe(data.tree.concepts()[node].id, result.by_node[node], entry);
        AddProficiency(table, data.students.ids()[student], entry);
      }
    });
  });
}

absl::Status WriteExerciseConcepts(const std::filesystem::path& folder, const FitResults& results,
                                   const DataSet& data, const LabelsByExercise& labels) {
  std::set<std::string> ids(data.exercises.ids().begin(), data.exercises.ids().end());
  for (const std::string& id : std::views::keys(labels)) ids.insert(id);
  for (const std::string& id : std::views::keys(data.catalogue.exercises)) ids.insert(id);
  const auto add_rows = [&](TableWriter& table) {
    for (const std::string& id : ids)
      AddExerciseConcepts(table, FittedExercise(results, data, labels, id));
  };
  return WriteCsvFile(folder / "exercise_concepts.csv", ExerciseConceptColumns(), add_rows);
}

absl::Status WritePredictions(const std::filesystem::path& folder,
                              std::span<const double> predictions, std::span<const Pair> pairs) {
  return WriteCsvFile(folder / "predictions.csv", PredictionColumns(), [&](TableWriter& table) {
    for (size_t place = 0; place < pairs.size(); ++place) {
      AddPrediction(table, pairs[place], predictions[place]);
    }
  });
}

}  // namespace cogd
