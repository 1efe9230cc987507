// What a TreeSolver's solution says about dimensions that its observations need not touch.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "model/course/cancellation.h"
#include "model/student/product.h"
#include "model/student/tree_solver.h"

namespace cogd {

struct TreeSolver::Expansion {
  struct Remainder {
    int part;
    int place;  // Among the dimensions.
    float deviation;
  };

  Eigen::MatrixXf slopes;             // [the border and the core, dimensions]
  std::vector<Remainder> remainders;  // In the order of their parts.
};

template <typename Take>
void TreeSolver::Climb(int dimension, double weight, Sum& sum, const Take& take) const {
  if (dimension >= general_) {
    sum.border(BorderPlaceOf(dimension)) += weight;
    return;
  }
  if (places_[dimension] == 0) {
    sum.border.head<kSharedCount>() += weight * population_->loadings[dimension];
  }
  for (int part = dimension; part != Population::kNoParent;
       part = population_->parts[part].parent) {
    take(part, weight);
    if (places_[part] == 0) continue;
    const Node& node = nodes_[places_[part]];
    if (node.core != kNotInCore) return;
    sum.offset += weight * node.offset;
    sum.border += weight * node.slope;
    weight *= node.kept;
  }
}

double TreeSolver::RemainingVariance(int part) const {
  return population_->parts[part].variance * (places_[part] == 0 ? 1 : nodes_[places_[part]].kept);
}

Gaussian TreeSolver::Ability(const Relevance& relevance) const {
  ThrowIfCancelled();
  // A diagnosis asks once for each concept, so this memory is kept. Its weights are left at zero.
  thread_local struct {
    std::vector<double> weights;
    std::vector<int> parts;
    std::vector<ConceptWeight> core;
  } scratch;
  auto& [weights, parts, core] = scratch;
  if (weights.size() < places_.size()) weights.resize(places_.size());
  parts.clear();
  core.clear();
  Sum sum;
  for (const auto& [dimension, weight] : relevance) {
    Climb(dimension, weight, sum, [&](int part, double passed) {
      if (weights[part] == 0) parts.push_back(part);
      weights[part] += passed;
    });
  }
  Gaussian ability{sum.offset + sum.border.dot(mean_),
                   sum.border.dot(covariance_.lazyProduct(sum.border))};
  for (const int part : parts) {
    const double weight = std::exchange(weights[part], 0);
    const Node& node = nodes_[places_[part]];
    if (node.core == kNotInCore) {
      ability.variance += weight * weight * RemainingVariance(part);
      continue;
    }
    double with_rest = node.link.dot(sum.border);
    for (const auto& [place, other] : core)
      with_rest += other * dense_(place, border_size_ + node.core);
    ability.mean += weight * node.value.mean;
    ability.variance += weight * (weight * node.value.variance + 2 * with_rest);
    core.push_back({border_size_ + node.core, weight});
  }
  return {ability.mean, std::max(ability.variance, kMinVariance)};
}

std::vector<Gaussian> TreeSolver::MeanAbilities(const ConceptTree& tree) const {
  std::vector<Gaussian> abilities(tree.node_count());
  Relevance relevance;
  for (int node = 0; node < tree.node_count(); ++node) {
    const std::vector<int>& leaves = tree.LeavesUnder(node);
    if (leaves.size() == 1 && places_[leaves[0]] != 0) {
      abilities[node] = nodes_[places_[leaves[0]]].value;
      continue;
    }
    relevance.clear();
    for (const int leaf : leaves)
      relevance.push_back({leaf, 1.0 / static_cast<double>(leaves.size())});
    abilities[node] = Ability(relevance);
  }
  return abilities;
}

Eigen::VectorXd TreeSolver::Mean() const {
  Eigen::VectorXd mean(general_ + 1 + kStyleCount);
  for (int dimension = 0; dimension < mean.size(); ++dimension) {
    Sum sum;
    Climb(dimension, 1, sum, [&](int part, double weight) {
      const Node& node = nodes_[places_[part]];
      if (node.core != kNotInCore) sum.offset += weight * node.value.mean;
    });
    mean(dimension) = sum.offset + sum.border.dot(mean_);
  }
  return mean;
}

TreeSolver::Expansion TreeSolver::Expand(std::span<const int> dimensions) const {
  Expansion expansion{Eigen::MatrixXf::Zero(dense_.rows(), std::ssize(dimensions))};
  expansion.remainders.reserve(2 * dimensions.size());
  for (int place = 0; place < std::ssize(dimensions); ++place) {
    Sum sum;
    Climb(dimensions[place], 1, sum, [&](int part, double weight) {
      if (const int core = nodes_[places_[part]].core; core != kNotInCore) {
        expansion.slopes(border_size_ + core, place) = static_cast<float>(weight);
      } else {
        expansion.remainders.push_back(
            {part, place, static_cast<float>(weight * std::sqrt(RemainingVariance(part)))});
      }
    });
    expansion.slopes.col(place).head(border_size_) = sum.border.head(border_size_).cast<float>();
  }
  std::ranges::sort(expansion.remainders, {}, &Expansion::Remainder::part);
  return expansion;
}

Eigen::MatrixXf TreeSolver::Covariance(std::span<const int> rows,
                                       std::span<const int> columns) const {
  const Expansion left = Expand(rows);
  const Expansion right = Expand(columns);
  Eigen::MatrixXf covariance =
      Product(left.slopes.transpose(), Product(dense_.cast<float>().eval(), right.slopes));
  for (const auto& [part, column, deviation] : right.remainders) {
    ThrowIfCancelled();
    for (const Expansion::Remainder& row :
         std::ranges::equal_range(left.remainders, part, {}, &Expansion::Remainder::part)) {
      covariance(row.place, column) += row.deviation * deviation;
    }
  }
  return covariance;
}

Eigen::MatrixXf TreeSolver::Covariance() const {
  std::vector<int> all(general_ + 1);
  std::iota(all.begin(), all.end(), 0);
  return Covariance(all, all);
}

}  // namespace cogd
