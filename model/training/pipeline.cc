#include "model/training/pipeline.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>
#include <vector>

#include "model/networks/dcd/train_dcd.h"
#include "model/training/dynamics/fit_dynamics.h"
#include "model/training/label_sources/graph_prior.h"
#include "model/training/label_sources/label_folds.h"

namespace cogd {
namespace {

// DCD is too costly to train once for each fold, so this one alone is hidden from it.
constexpr int kDcdFold = LabelFolds::kCount - 1;
// Where the stages end, as shares of the whole.
constexpr double kDcdEnd = 0.3;
constexpr double kGraphEnd = 0.4;
constexpr double kCalibrationEnd = 0.75;
constexpr double kStylesEnd = 0.8;

ConceptScores DcdScores(const DcdSolution& dcd, const LabelFolds& folds, float floor) {
  ConceptScores scores = (dcd.relevance.array() + floor).log();
  for (int fold = 0; fold < LabelFolds::kCount; ++fold) {
    if (fold == kDcdFold) continue;
    // DCD was shown these labels, so it gets no credit for knowing them.
    for (const int exercise : folds.Exercises(fold)) scores.row(exercise).setZero();
  }
  return scores;
}

void Calibrate(Calibration& calibration, std::vector<ConceptSource> sources,
               const LabelFolds& folds, const TrainingOptions& options,
               const ProgressReport& report) {
  ConceptSource& answers = sources.emplace_back(ConceptScores(), options.source_weights.answers);
  for (int iteration = 1; iteration <= options.iterations; ++iteration) {
    report("calibration",
           std::lerp(kGraphEnd, kCalibrationEnd, (iteration - 1.0) / options.iterations));
    if (iteration > 1 && iteration < options.iterations) calibration.Extrapolate();
    // The last iterations only fit the parameters to the final concepts.
    if (iteration % options.iterations_per_evidence != 0 ||
        iteration + options.iterations_per_evidence > options.iterations) {
      calibration.Iterate(nullptr);
      continue;
    }
    const Model before = calibration.model();
    AnswerEvidence evidence(before, options.calibration.discrimination, options.evidence);
    calibration.Iterate(&evidence);
    answers.scores = evidence.Scores();
    calibration.SetConcepts(InferConcepts(sources, folds, options.weighing));
  }
}

}  // namespace

void CheckTrainable(const DataSet& data, const Recipe& recipe) {
  if (data.scores.entries.empty()) throw std::runtime_error("nothing to train on: no responses");
  if (data.tree.leaf_count() == 0) throw std::runtime_error("nothing to train on: no concepts");
  CheckFits(recipe, data.tree);
}

Model Train(const DataSet& data, const TrainingOptions& options, const ProgressReport& report) {
  const Recipe& recipe = options.recipe;
  CheckTrainable(data, recipe);
  const Device device = ResolveDevice(options.device);
  const LabelFolds folds(data.labels, data.tree.leaf_count(), options.seed);
  std::vector<ConceptSource> sources = {{LabelFrequency(folds), options.source_weights.frequency}};

  if (recipe.has_dcd_stage) {
    report("dcd", 0);
    const DcdSolution dcd =
        TrainDcd({data.scores, data.tree, folds.LabelsWithout(kDcdFold), recipe.dcd, device,
                  options.seed, [&](double done) { report("dcd", kDcdEnd * done); }});
    sources.push_back({DcdScores(dcd, folds, options.dcd_floor), options.source_weights.dcd});
  }

  std::vector<SparseRows> graphs;
  if (recipe.has_graph_prior) {
    report("graph", kDcdEnd);
    const int exercise_count = data.exercises.size();
    graphs = {CoAttemptGraph(data.scores, exercise_count, options.graphs),
              SuccessionGraph(data.scores, exercise_count, options.graphs)};
    for (const SparseRows& graph : graphs) {
      sources.push_back({GraphPrior(graph, folds, options.graphs), options.source_weights.graph});
    }
  }

  SparseRows neighbours = MeanGraph(graphs, data.exercises.size());
  Calibration calibration(data, graphs, options.calibration);
  calibration.SetConcepts(InferConcepts(sources, folds, options.weighing));
  if (recipe.has_calibration) Calibrate(calibration, std::move(sources), folds, options, report);
  Model model = calibration.model();
  model.neighbours = std::move(neighbours);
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
  if (!model.IsFinite()) throw std::runtime_error("training diverged");
  return model;
}

}  // namespace cogd
