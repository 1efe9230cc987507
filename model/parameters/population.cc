#include "model/parameters/population.h"

#include <algorithm>
#include <map>
#include <numbers>

namespace cogd {

std::vector<int> PartsByNode(const ConceptTree& tree) {
  std::vector<int> parts(tree.node_count(), -1);
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) parts[tree.NodeOfLeaf(leaf)] = leaf;
  int next = tree.leaf_count() + 1;
  for (int& part : parts) {
    if (part < 0) part = next++;
  }
  return parts;
}

Population Population::Prior(const ConceptTree& tree) {
  constexpr double kGeneralOwnVariance = 0.1;
  Population prior{{}, std::vector<Part>(tree.node_count() + 1)};
  prior.loadings.assign(tree.leaf_count() + 1, FactorVector::Unit(0) / std::numbers::sqrt2);
  prior.parts[tree.leaf_count()].variance = kGeneralOwnVariance;
  const double per_chapter = 0.25 / std::max(tree.depth() - 1, 1);
  const std::vector<int> parts = PartsByNode(tree);
  for (int node = 0; node < tree.node_count(); ++node) {
    const std::vector<int>& path = tree.PathTo(node);
    const int above = static_cast<int>(path.size()) - 1;
    prior.parts[parts[node]] = {
        above > 0 ? parts[path[above - 1]] : kNoParent,
        parts[node] < tree.leaf_count() ? 0.5 - above * per_chapter : per_chapter};
  }
  return prior;
}

double Population::VarianceDownTo(int part) const {
  double sum = 0;
  for (; part != kNoParent; part = parts[part].parent) sum += parts[part].variance;
  return sum;
}

// Var(x + y) - Var(x - y) = 4 Cov(x, y)
double Population::Covariance(int row, int column) const {
  return (Variance({{row, 1}, {column, 1}}) - Variance({{row, 1}, {column, -1}})) / 4;
}

double Population::Variance(const Relevance& relevance) const {
  double sum = 0;
  FactorVector shared = FactorVector::Zero();
  std::map<int, double> by_part;
  for (const auto& [dimension, weight] : relevance) {
    shared += weight * loadings[dimension];
    for (int part = dimension; part != kNoParent; part = parts[part].parent)
      by_part[part] += weight;
  }
  for (const auto& [part, weight] : by_part) sum += weight * weight * parts[part].variance;
  return sum + shared.squaredNorm();
}

}  // namespace cogd
