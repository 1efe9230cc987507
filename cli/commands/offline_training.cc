#include "cli/commands/offline_training.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>

#include "model/format/model_bytes.h"
#include "model/format/trainer_bytes.h"
#include "model/parameters/relabel.h"
#include "model/recipe/recipe.h"
#include "queries/predictions.h"
#include "queries/proficiency.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::StatusOr<std::string> RunToEnd(const DataSet& data, const Queries& queries,
                                     const TrainerOptions& options, ShowProgress show) {
  return RunTrainer(data, queries, options, [&](const Progress& progress) {
    show(progress);
    return true;
  });
}

std::vector<double> PredictAll(const ServedModel& served, const DataSet& attempts,
                               std::span<const Pair> pairs) {
  PairsByStudent grouped;
  for (const Pair& pair : pairs) grouped.Add(pair.student_id, {pair.exercise_id, pair.at});
  std::vector<double> scores(pairs.size());
  ForEachStudent(grouped.students.size(), [&](int student) {
    const std::optional<int> known = attempts.students.Find(grouped.students.ids()[student]);
    PredictPairs(served, grouped, student,
                 known ? attempts.ResponsesOf(*known) : std::vector<Response>(), scores);
  });
  return scores;
}

// The settings are those of a new course, but for the attempt policy.
FitResults QueryModel(Model model, const DataSet& data, const DataSet& attempts,
                      std::span<const Pair> pairs) {
  FitResults results{.model = std::make_shared<const Model>(std::move(model))};
  const ServedModel served{results.model.get(), data.attempt_policy};
  results.predictions = PredictAll(served, attempts, pairs);
  for (const std::string& id : data.exercises.ids()) {
    results.inferred.push_back(results.model->FindExercise(id).inferred);
  }
  results.diagnose = [served, &data](int student) {
    const StudentDiagnosis diagnosis(served, data.ResponsesOf(student));
    StudentResult result{diagnosis.by_node()};
    for (const Readiness& each : AssessReadiness(diagnosis.student(), result.by_node)) {
      result.is_mastered.push_back(each.is_mastered());
    }
    return result;
  };
  return results;
}

}  // namespace

absl::StatusOr<Model> TrainModel(const DataSet& data, const LabelsByExercise& labels,
                                 const TrainerOptions& options, ShowProgress show) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, RunToEnd(data, {}, options, show));
  return Catching(absl::StatusCode::kInternal,
                  [&] { return Relabel(DecodeModel(bytes), data.tree, labels, data.catalogue); });
}

absl::StatusOr<Estimates> TrainForComparison(const DataSet& data, const Queries& queries,
                                             const TrainerOptions& options, ShowProgress show) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, RunToEnd(data, queries, options, show));
  return Catching(absl::StatusCode::kInternal, [&] { return DecodeEstimates(bytes, data); });
}

absl::StatusOr<FitResults> TrainOffline(const DataSet& data, const LabelsByExercise& labels,
                                        const DataSet& attempts, std::span<const Pair> pairs,
                                        const TrainerOptions& options, ShowProgress show) {
  if (options.model == kDefaultModel) {
    ABSL_ASSIGN_OR_RETURN(Model model, TrainModel(data, labels, options, show));
    return QueryModel(std::move(model), data, attempts, pairs);
  }
  ABSL_ASSIGN_OR_RETURN(Estimates estimates,
                        TrainForComparison(data, ToQueries(data, pairs), options, show));
  return ResultsOf(std::move(estimates), data);
}

}  // namespace cogd
