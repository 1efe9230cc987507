#include "model/parameters/new_tree.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>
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
    const Relevance& mix = relatives[dimension];
    FactorVector& loadings = population.loadings[dimension].setZero();
    for (const auto& [relative, weight] : mix) loadings += weight * old.loadings[relative];
    const double own = Mix(mix, [&](int relative) { return old.parts[relative].variance; });
    double in_all = Mix(mix, [&](int relative) { return old.VarianceDownTo(relative); });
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

Model CarryOverToTree(const Model& trained, const ConceptTree& tree) {
  Model model = trained;
  if (tree.concepts() == trained.tree.concepts()) return model;
  model.tree = tree;
  model.dynamics.corrector.successions.clear();  // Their keys are of the old leaves' numbers.
  const int size = GeneralDimension(tree) + 1;
  std::vector<Relevance> relatives(size, {{GeneralDimension(trained.tree), 1.0}});
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    relatives[leaf] = TrainedRelatives(trained.tree, tree, leaf);
  }
  model.population = CarryOverParts(trained, tree, relatives);
  for (Eigen::VectorXd* values :
       {&model.typical.discrimination, &model.typical.difficulty, &model.reference.discrimination,
        &model.reference.difficulty, &model.reference.answers}) {
    const auto mixed = [&](Eigen::Index dimension) { return Mix(relatives[dimension], *values); };
    if (values->size() > 0) *values = Eigen::VectorXd::NullaryExpr(size, mixed).eval();
  }
  for (Corrector::Network& network : model.dynamics.corrector.networks) {
    const std::vector<Eigen::VectorXf> old = std::exchange(network.concept_embeddings, {});
    for (int dimension = 0; dimension < size && !old.empty(); ++dimension) {
      auto& mixed = network.concept_embeddings.emplace_back(Eigen::VectorXf::Zero(old[0].size()));
      for (const auto& [each, weight] : relatives[dimension]) mixed += old[each] * weight;
    }
  }
  const std::vector<ConceptDynamics> old = std::exchange(model.dynamics.concepts, {});
  if (old.empty()) return model;
  for (const Relevance& mix : relatives) {
    model.dynamics.concepts.push_back({Mix(mix, [&](int each) { return old[each].learning; }),
                                       Mix(mix, [&](int each) { return old[each].forgetting; })});
  }
  return model;
}

}  // namespace cogd
