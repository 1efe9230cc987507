#include "cli/commands/offline_training.h"

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>

#include "encoder/course_encoding.h"
#include "model/checks/options.h"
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
                                     const OfflineOptions& options, ShowProgress show) {
  const auto showing = [&](double first, double last) {
    return [=](const Progress& progress) {
      show({progress.stage, std::lerp(first, last, progress.done)});
      return true;
    };
  };
  if (!options.encoder || options.model != kDefaultModel || !NeedsEncoder(data.catalogue)) {
    return RunTrainer(data, queries, options, showing(0, 1));
  }
  constexpr double kEncodingEnd = 0.8;
  auto& [encoder, kept] = *options.encoder;
  ABSL_ASSIGN_OR_RETURN(const CourseEncoding encoded,
                        EncodeCourse(*encoder, data, kept, options, showing(0, kEncodingEnd)));
  OfflineOptions with_texts = options;
  with_texts.encodings = &encoded.encodings;
  return RunTrainer(data, queries, with_texts, showing(kEncodingEnd, 1));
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

absl::StatusOr<std::shared_ptr<KeptEncoder>> OpenKeptEncoder(const std::string& folder) {
  ABSL_ASSIGN_OR_RETURN(std::shared_ptr<const Encoder> encoder, OpenEncoder(folder));
  return encoder ? std::make_shared<KeptEncoder>(std::move(encoder)) : nullptr;
}

absl::StatusOr<Model> TrainModel(const DataSet& data, const LabelsByExercise& labels,
                                 const OfflineOptions& options, ShowProgress show) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, RunToEnd(data, {}, options, show));
  return Catching(absl::StatusCode::kInternal, [&] {
    Model model = Relabel(DecodeModel(bytes), data.tree, labels, data.catalogue);
    MeasureOptions(data, model);
    return model;
  });
}

absl::StatusOr<Estimates> TrainForComparison(const DataSet& data, const Queries& queries,
                                             const OfflineOptions& options, ShowProgress show) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, RunToEnd(data, queries, options, show));
  return Catching(absl::StatusCode::kInternal, [&] { return DecodeEstimates(bytes, data); });
}

absl::StatusOr<FitResults> TrainOffline(const DataSet& data, const LabelsByExercise& labels,
                                        const DataSet& attempts, std::span<const Pair> pairs,
                                        const OfflineOptions& options, ShowProgress show) {
  if (options.model == kDefaultModel) {
    ABSL_ASSIGN_OR_RETURN(Model model, TrainModel(data, labels, options, show));
    return QueryModel(std::move(model), data, attempts, pairs);
  }
  ABSL_ASSIGN_OR_RETURN(Estimates estimates,
                        TrainForComparison(data, ToQueries(data, pairs), options, show));
  return ResultsOf(std::move(estimates), data);
}

}  // namespace cogd
