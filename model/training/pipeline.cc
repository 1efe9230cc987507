#include "model/training/pipeline.h"

#include <cmath>
#include <stdexcept>
#include <vector>

#include "model/dcd/train_dcd.h"
#include "model/training/answer_evidence.h"
#include "model/training/calibration.h"
#include "model/training/exercise_graphs.h"
#include "model/training/graph_prior.h"
#include "model/training/label_folds.h"
#include "model/training/label_inference.h"

namespace cogd {
namespace {

// DCD is too costly to train once for each fold, so this one alone is hidden from it.
constexpr int kDcdFold = LabelFolds::kCount - 1;
constexpr int kIterationsPerEvidence = 4;
// Where the stages end, as shares of the whole.
constexpr double kDcdEnd = 0.5;
constexpr double kGraphEnd = 0.6;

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

}  // namespace

Model Train(const DataSet& data, const TrainingOptions& options, const ProgressReport& report) {
  if (data.scores.entries.empty()) throw std::runtime_error("nothing to train on: no responses");
  if (data.tree.leaf_count() == 0) throw std::runtime_error("nothing to train on: no concepts");
  const LabelFolds folds(data.labels, data.tree.leaf_count(), options.seed);

  report("dcd", 0);
  const DcdSolution dcd =
      TrainDcd(data.scores, data.tree, folds.LabelsWithout(kDcdFold), options.dcd, options.device,
               options.seed, [&](double done) { report("dcd", kDcdEnd * done); });

  report("graph", kDcdEnd);
  const int exercise_count = data.exercises.size();
  std::vector<ConceptSource> sources;
  sources.push_back({DcdScores(dcd, folds), 0.5});
  sources.push_back({LabelFrequency(folds), 0.2});
  sources.push_back({GraphPrior(CoAttemptGraph(data.scores, exercise_count), folds), 0.7});
  sources.push_back({GraphPrior(SuccessionGraph(data.scores, exercise_count), folds), 0.7});

  Calibration calibration(data, dcd.difficulty);
  calibration.SetConcepts(InferConcepts(sources, folds));
  ConceptSource& answers = sources.emplace_back(ConceptScores(), 1.0);
  const int iterations = options.calibration_iterations;
  for (int iteration = 1; iteration <= iterations; ++iteration) {
    report("calibration", std::lerp(kGraphEnd, 1, (iteration - 1.0) / iterations));
    // The last iterations only fit the parameters to the final concepts.
    if (iteration % kIterationsPerEvidence != 0 ||
        iteration + kIterationsPerEvidence > iterations) {
      calibration.Iterate(nullptr);
      continue;
    }
    const Model before = calibration.model();
    AnswerEvidence evidence(before);
    calibration.Iterate(&evidence);
    answers.scores = evidence.Scores();
    calibration.SetConcepts(InferConcepts(sources, folds));
  }
  if (!calibration.model().IsFinite()) throw std::runtime_error("calibration diverged");
  return calibration.model();
}

}  // namespace cogd
