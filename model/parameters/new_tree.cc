#include "model/parameters/new_tree.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <vector>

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
    FactorVector& loadings = population.loadings[dimension].setZero();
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
  model.population = trained.population;
  model.typical = trained.typical;
  model.reference = trained.reference;
  model.dynamics = trained.dynamics;
  if (tree.concepts() == trained.tree.concepts()) return;
  const int size = GeneralDimension(tree) + 1;
  std::vector<Relevance> relatives(size, {{GeneralDimension(trained.tree), 1.0}});
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    relatives[leaf] = TrainedRelatives(trained.tree, tree, leaf);
  }
  model.population = CarryOverParts(trained, tree, relatives);
  const auto mix = [&](Eigen::VectorXd& values) {
    if (values.size() == 0) return;
    Eigen::VectorXd mixed = Eigen::VectorXd::Zero(size);
    for (int dimension = 0; dimension < size; ++dimension) {
      for (const auto& [relative, weight] : relatives[dimension]) {
        mixed(dimension) += weight * values(relative);
      }
    }
    values = mixed;
  };
  for (Eigen::VectorXd* values :
       {&model.typical.discrimination, &model.typical.difficulty, &model.reference.discrimination,
        &model.reference.difficulty, &model.reference.answers}) {
    mix(*values);
  }
  if (trained.dynamics.concepts.empty()) return;
  model.dynamics.concepts.assign(size, {});
  for (int dimension = 0; dimension < size; ++dimension) {
    ConceptDynamics& mixed = model.dynamics.concepts[dimension];
    for (const auto& [relative, weight] : relatives[dimension]) {
      mixed.learning += weight * trained.dynamics.concepts[relative].learning;
      mixed.forgetting += weight * trained.dynamics.concepts[relative].forgetting;
    }
  }
}

}  // namespace cogd
