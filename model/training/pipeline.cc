#include "model/training/pipeline.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>
#include <vector>

#include "model/dcd/train_dcd.h"
#include "model/training/answer_evidence.h"
#include "model/training/calibration.h"
#include "model/training/exercise_graphs.h"
#include "model/training/graph_prior.h"
#include "model/training/label_folds.h"
#include "model/training/label_inference.h"
#include "model/training/styles.h"

namespace cogd {
namespace {

// DCD is too costly to train once for each fold, so this one alone is hidden from it.
constexpr int kDcdFold = LabelFolds::kCount - 1;
constexpr int kIterations = 25;
constexpr int kIterationsPerEvidence = 4;
// Where the stages end, as shares of the whole.
constexpr double kDcdEnd = 0.3;
constexpr double kGraphEnd = 0.4;
constexpr double kCalibrationEnd = 0.85;

ConceptScores DcdScores(const DcdSolution& dcd, const LabelFolds& folds) {
  constexpr float kFloor = 0.02;
  ConceptScores scores = (dcd.relevance.array() + kFloor).log();
  for (int fold = 0; fold < LabelFolds::kCount; ++fold) {
    if (fold == kDcdFold) continue;
    // DCD was shown these labels, so it gets no credit for knowing them.
    for (const int exercise : folds.Exercises(fold)) scores.row(exercise).setZero();
  }
  return scores;
}

void Calibrate(Calibration& calibration, std::vector<ConceptSource> sources,
               const LabelFolds& folds, const ProgressReport& report) {
  ConceptSource& answers = sources.emplace_back(ConceptScores(), 1.0);
  for (int iteration = 1; iteration <= kIterations; ++iteration) {
    report("calibration", std::lerp(kGraphEnd, kCalibrationEnd, (iteration - 1.0) / kIterations));
    if (iteration > 1 && iteration < kIterations) calibration.Extrapolate();
    // The last iterations only fit the parameters to the final concepts.
    if (iteration % kIterationsPerEvidence != 0 ||
        iteration + kIterationsPerEvidence > kIterations) {
      calibration.Iterate(nullptr);
      continue;
    }
    const Model before = calibration.model();
    AnswerEvidence evidence(before);
    calibration.Iterate(&evidence);
    answers.scores = evidence.Scores();
    calibration.SetConcepts(InferConcepts(sources, folds));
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
  std::vector<ConceptSource> sources = {{LabelFrequency(folds), 0.2}};

  if (recipe.has_dcd_stage) {
    report("dcd", 0);
    const DcdSolution dcd =
        TrainDcd({data.scores, data.tree, folds.LabelsWithout(kDcdFold), recipe.dcd, device,
                  options.seed, [&](double done) { report("dcd", kDcdEnd * done); }});
    sources.push_back({DcdScores(dcd, folds), 0.2});
  }

  std::vector<SparseRows> graphs;
  if (recipe.has_graph_prior) {
    report("graph", kDcdEnd);
    const int exercise_count = data.exercises.size();
    graphs = {CoAttemptGraph(data.scores, exercise_count),
              SuccessionGraph(data.scores, exercise_count)};
    for (const SparseRows& graph : graphs) sources.push_back({GraphPrior(graph, folds), 0.7});
  }

  SparseRows neighbours = MeanGraph(graphs, data.exercises.size());
  Calibration calibration(data, std::move(graphs));
  calibration.SetConcepts(InferConcepts(sources, folds));
  if (recipe.has_calibration) Calibrate(calibration, std::move(sources), folds, report);
  Model model = calibration.model();
  model.neighbours = std::move(neighbours);
  if (recipe.has_styles) {
    report("styles", kCalibrationEnd);
    const std::vector<Style> styles = FitStyles(model, data, options.seed);
    for (size_t i = 0; i < styles.size(); ++i) model.exercises[i].curve.style = styles[i];
  }
  if (!model.IsFinite()) throw std::runtime_error("training diverged");
  return model;
}

}  // namespace cogd
