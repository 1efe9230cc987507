#include "model/training/pipeline.h"

#include <cmath>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "model/parameters/relevance.h"
#include "model/training/calibration/tree_covariance.h"
#include "model/training/dynamics/fit_dynamics.h"
#include "model/training/exercise_faults.h"
#include "model/training/label_inference.h"

namespace cogd {
namespace {

// Where the stages end, as shares of the whole.
constexpr double kInferenceEnd = 0.6;
constexpr double kCalibrationEnd = 0.75;
constexpr double kStylesEnd = 0.8;

// What is believed of a course before any answer.
Model PriorModel(const ConceptTree& tree) {
  const int size = GeneralDimension(tree) + 1;
  Model model{.tree = tree,
              .covariance = TreeCovariance(tree),
              .typical = {Eigen::VectorXd::Ones(size), Eigen::VectorXd::Zero(size)}};
  model.unknown_exercise = {.curve = model.typical.Curve({{GeneralDimension(tree), 1.0}}),
                            .inferred = LikeliestConcepts(Eigen::VectorXd::Ones(size - 1), {})};
  return model;
}

// Fits the parameters to the final concepts.
void FinishCalibration(Calibration& calibration, const TrainingOptions& options,
                       const ProgressReport& report) {
  const int first = options.inference.evidence_rounds * options.inference.iterations_per_round;
  for (int iteration = first; iteration < options.iterations; ++iteration) {
    report("calibration",
           std::lerp(kInferenceEnd, kCalibrationEnd, 1.0 * iteration / options.iterations));
    if (iteration > first && iteration + 1 < options.iterations) calibration.Extrapolate();
    calibration.Iterate(nullptr);
  }
}

void AddStylesAndDynamics(Model& model, const DataSet& data, std::span<const SparseRows> graphs,
                          const TrainingOptions& options, const ProgressReport& report) {
  const Recipe& recipe = options.recipe;
  const Device device = ResolveDevice(options.device);
  if (recipe.has_styles) {
    report("styles", kCalibrationEnd);
    const std::vector<Style> styles = FitStyles(model, data, options.seed, options.styles);
    for (size_t i = 0; i < styles.size(); ++i) model.exercises[i].curve.style = styles[i];
  }
  if (recipe.has_dynamics && IsPractice(data)) {
    DynamicsTask task{data, graphs, options.calibration, options.dynamics};
    task.report = [&](double done) { report("dynamics", std::lerp(kStylesEnd, 1.0, done)); };
    if (recipe.has_corrector) {
      task.train_corrector = [&](const CorrectorExamples& examples) {
        return TrainCorrector(examples, options.corrector, device, options.seed);
      };
    }
    FitDynamics(model, task);
  }
}

}  // namespace

void CheckTrainable(const DataSet& data, const Recipe& recipe) {
  if (data.scores.entries.empty() &&
      (recipe.method != Method::kDcd || data.catalogue.exercises.empty())) {
    throw std::runtime_error("nothing to train on: no responses");
  }
  if (data.tree.leaf_count() == 0) throw std::runtime_error("nothing to train on: no concepts");
  CheckFits(recipe, data.tree);
}

Model Train(const DataSet& data, const TrainingOptions& options, const ProgressReport& report) {
  const Recipe& recipe = options.recipe;
  CheckTrainable(data, recipe);
  const Content content = ReadContent(data);
  const int answered = data.exercises.size();
  std::vector<SparseRows> graphs;
  if (recipe.has_graph_prior && answered > 0) {
    graphs = {CoAttemptGraph(data.scores, answered, options.graphs),
              SuccessionGraph(data.scores, answered, options.graphs)};
  }
  std::optional<Calibration> calibration;
  if (answered > 0) calibration.emplace(data, graphs, options.calibration);
  const InferredLabels inferred = InferLabels(
      {data, content, graphs, options,
       [&](std::string_view stage, double done) { report(stage, kInferenceEnd * done); }},
      calibration && recipe.has_calibration ? &*calibration : nullptr);

  Model model = PriorModel(data.tree);
  if (calibration) {
    calibration->SetConcepts({inferred.concepts.begin(), inferred.concepts.begin() + answered});
    if (recipe.has_calibration) FinishCalibration(*calibration, options, report);
    model = calibration->model();
    AddStylesAndDynamics(model, data, graphs, options, report);
  }
  MeasureSlopes(model, data);
  MeasureDrift(model, data);
  AddUnansweredExercises(model, content, inferred.concepts, options.unanswered);
  ApplyAuthorsRecords(model, data.catalogue, options.authors);
  MarkDuplicates(model, data.catalogue);
  for (int exercise = 0; exercise < content.exercises.size(); ++exercise) {
    model.exercises[exercise].has_content = content.Describes(exercise);
  }
  graphs.push_back(TextGraph(content.text, content.exercises.size(), options.graphs));
  model.neighbours = MeanGraph(graphs, content.exercises.size());
  model.record.checked_labels = inferred.checked_labels;
  if (!model.IsFinite()) throw std::runtime_error("training diverged");
  return model;
}

}  // namespace cogd
