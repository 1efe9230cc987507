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

}  // namespace

ConceptScores GraphPrior(const SparseRows& graph, std::span<const Labels> labels, int leaf_count,
                         const GraphOptions& options) {
  constexpr float kTiny = std::numeric_limits<float>::min();
  ConceptScores shares = Spread(graph, labels, leaf_count);
  // Or the concepts that happen to have many labels would take over the graph.
  const Eigen::RowVectorXf masses = shares.colwise().sum();
  shares.array().rowwise() /= masses.array() + kTiny;
  const Eigen::VectorXf totals = shares.rowwise().sum();
  shares.array().colwise() /= totals.array() + kTiny;
  const Eigen::VectorXf even = shares.rowwise().mean();
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    if (masses(leaf) == 0) shares.col(leaf) = even;
  }
  shares = (shares.array() + options.floor / static_cast<float>(leaf_count)).log();
  return shares;
}

}  // namespace cogd
