#include "model/parameters/new_tree.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <ranges>
#include <vector>

#include "model/parameters/dynamics.h"

namespace cogd {
namespace {

// The trained dimensions that a leaf of `tree` is the mean of: itself, or else the leaves under
// its nearest ancestor that the trained tree has, or else the general dimension.
Relevance TrainedRelatives(const ConceptTree& trained, const ConceptTree& tree, int leaf) {
  for (const int node : std::views::reverse(tree.PathTo(tree.NodeOfLeaf(leaf)))) {
    if (const std::optional<int> known = trained.FindNode(tree.concepts()[node].id)) {
      return EvenRelevance(trained.LeavesUnder(*known));
    }
  }
  return {{GeneralDimension(trained), 1.0}};
}

ConceptDynamics Mix(const Dynamics& trained, const Relevance& relatives) {
  ConceptDynamics mixed;
  for (const auto& [dimension, weight] : relatives) {
    const ConceptDynamics& own = trained.concepts[dimension];
    mixed.loadings += weight * own.loadings;
    mixed.own_variance += weight * own.own_variance;
    mixed.learning += weight * own.learning;
    mixed.forgetting += weight * own.forgetting;
  }
  return mixed;
}

// The matrix times Lᵀ, for the L whose rows are `relatives`.
Eigen::MatrixXd MixColumns(const Eigen::MatrixXd& matrix, const std::vector<Relevance>& relatives) {
  Eigen::MatrixXd mixed = Eigen::MatrixXd::Zero(matrix.rows(), std::ssize(relatives));
  for (int column = 0; column < mixed.cols(); ++column) {
    for (const auto& [dimension, weight] : relatives[column]) {
      mixed.col(column) += weight * matrix.col(dimension);
    }
  }
  return mixed;
}

Population CarryOverDense(const Model& trained, const ConceptTree& tree,
                          const std::vector<Relevance>& relatives) {
  constexpr double kUnexplainedShare = 0.25;  // Of a new leaf's variance, by its relatives.
  Population population{
      .dense = MixColumns(MixColumns(trained.population.dense, relatives).transpose(), relatives)};
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    if (!trained.tree.FindLeaf(tree.LeafId(leaf))) {
      population.dense(leaf, leaf) /= 1 - kUnexplainedShare;
    }
  }
  return population;
}

Population CarryOverParts(const Model& trained, const ConceptTree& tree,
                          const std::vector<Relevance>& relatives) {
  constexpr double kNewChapterVariance = 1e-3;
  const Population& old = trained.population;
  Population population = Population::Prior(tree);
  const std::vector<int> old_parts = PartsByNode(trained.tree);
  const std::vector<int> parts = PartsByNode(tree);
  for (int node = 0; node < tree.node_count(); ++node) {
    const std::optional<int> known = trained.tree.FindNode(tree.concepts()[node].id);
    population.parts[parts[node]].variance =
        known ? old.parts[old_parts[*known]].variance : kNewChapterVariance;
  }
  double usual = 0;
  for (int leaf = 0; leaf < trained.tree.leaf_count(); ++leaf) {
    usual += old.VarianceDownTo(leaf) / trained.tree.leaf_count();
  }
  for (int dimension = 0; dimension < std::ssize(relatives); ++dimension) {
    SharedVector& loadings = population.loadings[dimension].setZero();
    double own = 0;
    double in_all = 0;
    for (const auto& [relative, weight] : relatives[dimension]) {
      loadings += weight * old.loadings[relative];
      own += weight * old.parts[relative].variance;
      in_all += weight * old.VarianceDownTo(relative);
    }
    if (dimension < tree.leaf_count() && !trained.tree.FindNode(tree.LeafId(dimension))) {
      in_all = std::max(in_all, usual);
    }
    // What the leaf's former chapters gave it and its present ones do not becomes its own.
    Population::Part& part = population.parts[dimension];
    part.variance = std::max(own, in_all - population.VarianceDownTo(part.parent));
  }
  return population;
}

}  // namespace

void CarryOverToTree(const Model& trained, Model& model) {
  const ConceptTree& tree = model.tree;
  if (tree.concepts() == trained.tree.concepts()) {
    model.population = trained.population;
    model.typical = trained.typical;
    model.dynamics = trained.dynamics;
    return;
  }
  std::vector<Relevance> relatives(GeneralDimension(tree) + 1,
                                   {{GeneralDimension(trained.tree), 1.0}});
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    relatives[leaf] = TrainedRelatives(trained.tree, tree, leaf);
  }
  model.population = trained.population.is_dense() ? CarryOverDense(trained, tree, relatives)
                                                   : CarryOverParts(trained, tree, relatives);
  model.typical = {MixColumns(trained.typical.discrimination.transpose(), relatives).transpose(),
                   MixColumns(trained.typical.difficulty.transpose(), relatives).transpose(),
                   trained.typical.difficulty_variance};
  if (!trained.dynamics) return;
  const auto dynamics = std::make_shared<Dynamics>(*trained.dynamics);
  dynamics->concepts.clear();
  for (const Relevance& own : relatives) dynamics->concepts.push_back(Mix(*trained.dynamics, own));
  model.dynamics = dynamics;
}

}  // namespace cogd
