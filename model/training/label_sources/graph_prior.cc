#include "model/training/label_sources/graph_prior.h"

#include <limits>
#include <span>

#include "model/labelling/label_spreading.h"

namespace cogd {
namespace {

// Iterates F = α S F + Y.
ConceptScores Spread(const SparseRows& graph, std::span<const Labels> labels, int leaf_count) {
  ConceptScores spread = ConceptScores::Zero(graph.row_count(), leaf_count);
  ConceptScores next = spread;
  for (int step = 0; step < kSpreadSteps; ++step) {
#pragma omp parallel for schedule(dynamic, 256)
    for (int exercise = 0; exercise < graph.row_count(); ++exercise) {
      auto row = next.row(exercise).setZero();
      for (const Entry& link : graph.Row(exercise)) {
        row += kSpread * link.value * spread.row(link.column);
      }
      for (const int leaf : labels[exercise].given) row(leaf) += 1;
    }
    spread.swap(next);
  }
  return spread;
}

ConceptScores LogShares(ConceptScores spread, float floor) {
  constexpr float kTiny = std::numeric_limits<float>::min();
  // Or the concepts that happen to have many labels would take over the graph.
  const Eigen::RowVectorXf masses = spread.colwise().sum();
  spread.array().rowwise() /= masses.array() + kTiny;
  const Eigen::VectorXf totals = spread.rowwise().sum();
  spread.array().colwise() /= totals.array() + kTiny;
  return (spread.array() + floor / static_cast<float>(spread.cols())).log();
}

}  // namespace

ConceptScores GraphPrior(const SparseRows& graph, const LabelFolds& folds,
                         const GraphOptions& options) {
  ConceptScores prior = LogShares(Spread(graph, folds.labels(), folds.leaf_count()), options.floor);
  for (int fold = 0; fold < LabelFolds::kCount; ++fold) {
    const ConceptScores blind =
        LogShares(Spread(graph, folds.LabelsWithout(fold), folds.leaf_count()), options.floor);
    for (const int exercise : folds.Exercises(fold)) prior.row(exercise) = blind.row(exercise);
  }
  return prior;
}

}  // namespace cogd
