#include "model/student/belief.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/course/cancellation.h"

namespace cogd {
namespace {

// What a sum of dimensions owes to the border.
struct BorderSum {
  double offset = 0;
  Belief::Border weights = Belief::Border::Zero();
};

// Adds a weighted dimension to `sum`, and calls `take(part, node, weight)` for the rest of it: the
// remainder of each part above it, up to the first that is in the core.
template <typename Take>
void Climb(const Belief& belief, int dimension, double weight, BorderSum& sum, const Take& take) {
  const Population& population = *belief.population;
  if (belief.places[dimension] == 0) {
    if (dimension == population.dimension_count() - 1) {
      sum.weights(Belief::kGeneral) += weight;
      return;
    }
    sum.weights.head<kFactorCount>() += weight * population.loadings[dimension];
  }
  for (int part = dimension; part != Population::kNoParent; part = population.parts[part].parent) {
    const Belief::Node& node = belief.nodes[belief.places[part]];
    take(part, node, weight);
    if (belief.places[part] == 0) continue;
    if (node.core != Belief::kNotInCore) return;
    sum.offset += weight * node.offset;
    sum.weights += weight * node.slope;
    weight *= node.kept;
  }
}

double RemainingVariance(const Belief& belief, int part) {
  return belief.places[part] == 0 ? belief.population->parts[part].variance
                                  : belief.nodes[belief.places[part]].variance;
}

// Dimensions, each as weights on the border and the core and on independent remainders.
struct Expansion {
  struct Remainder {
    int part;
    int place;  // Among the dimensions.
    float deviation;
  };

  Expansion(const Belief& belief, std::span<const int> dimensions)
      : slopes(Eigen::MatrixXf::Zero(belief.joint_mean.size(), std::ssize(dimensions))) {
    remainders.reserve(2 * dimensions.size());
    for (int place = 0; place < std::ssize(dimensions); ++place) {
      BorderSum sum;
      Climb(belief, dimensions[place], 1, sum, [&](int part, const auto& node, double weight) {
        if (node.core != Belief::kNotInCore) {
          slopes(belief.border_size + node.core, place) = static_cast<float>(weight);
        } else {
          const double deviation = weight * std::sqrt(RemainingVariance(belief, part));
          remainders.push_back({part, place, static_cast<float>(deviation)});
        }
      });
      slopes.col(place).head(belief.border_size) =
          sum.weights.head(belief.border_size).cast<float>();
    }
    std::ranges::sort(remainders, {}, &Remainder::part);
  }

  Eigen::MatrixXf slopes;             // [the border and the core, dimensions]
  std::vector<Remainder> remainders;  // In the order of their parts.
};

}  // namespace

[[gnu::flatten]] Gaussian Belief::Ability(const Relevance& relevance,
                                          const Border& on_border) const {
  constexpr double kMinVariance = 1e-12;  // A difference of variances can round to less than zero.
  ThrowIfCancelled();
  // A diagnosis asks once for each concept, so this memory is kept. Its weights are left at zero.
  thread_local struct {
    std::vector<double> weights;
    std::vector<int> parts;
    std::vector<ConceptWeight> core;
  } scratch;
  auto& [weights, parts, core] = scratch;
  if (weights.size() < places.size()) weights.resize(places.size());
  parts.clear();
  core.clear();
  BorderSum sum{0, on_border};
  for (const auto& [dimension, weight] : relevance) {
    Climb(*this, dimension, weight, sum, [&](int part, const Node&, double passed) {
      if (weights[part] == 0) parts.push_back(part);
      weights[part] += passed;
    });
  }
  Gaussian ability{sum.offset + sum.weights.dot(mean),
                   sum.weights.dot(covariance.lazyProduct(sum.weights))};
  for (const int part : parts) {
    const double weight = std::exchange(weights[part], 0);
    if (nodes[places[part]].core == kNotInCore) {
      ability.variance += weight * weight * RemainingVariance(*this, part);
      continue;
    }
    const int place = border_size + nodes[places[part]].core;
    const auto links = joint_covariance.col(place);
    double with_rest = 0;
    for (int term = 0; term < border_size; ++term) with_rest += links(term) * sum.weights(term);
    for (const auto& [other, other_weight] : core) with_rest += other_weight * links(other);
    ability.mean += weight * joint_mean(place);
    ability.variance += weight * (weight * links(place) + 2 * with_rest);
    core.push_back({place, weight});
  }
  return {ability.mean, std::max(ability.variance, kMinVariance)};
}

Gaussian Belief::Ability(const ResponseCurve& curve, Styles styles) const {
  Border on_border = Border::Zero();
  for (int style = 0; styles == Styles::kUsed && style < kStyleCount; ++style) {
    on_border(kUnstyledSize + style) = curve.style[style] / curve.discrimination;
  }
  return Ability(curve.relevance, on_border);
}

std::vector<Gaussian> Belief::MeanAbilities(const ConceptTree& tree) const {
  std::vector<Gaussian> abilities(tree.node_count());
  Relevance relevance;
  for (int node = 0; node < tree.node_count(); ++node) {
    const std::vector<int>& leaves = tree.LeavesUnder(node);
    const double share = 1 / static_cast<double>(leaves.size());
    relevance.clear();
    for (const int leaf : leaves) relevance.push_back({leaf, share});
    abilities[node] = Ability(relevance);
  }
  return abilities;
}

Eigen::VectorXd Belief::Mean() const {
  Eigen::VectorXd means(population->dimension_count() + kStyleCount);
  for (int dimension = 0; dimension < population->dimension_count(); ++dimension) {
    BorderSum sum;
    Climb(*this, dimension, 1, sum, [&](int, const Node& node, double weight) {
      if (node.core != kNotInCore) sum.offset += weight * joint_mean(border_size + node.core);
    });
    means(dimension) = sum.offset + sum.weights.dot(mean);
  }
  means.tail<kStyleCount>() = mean.tail<kStyleCount>();
  return means;
}

Eigen::MatrixXf Belief::Covariance(std::span<const int> rows, std::span<const int> columns) const {
  constexpr Eigen::Index kColumnsBetweenChecks = 64;
  const Expansion left(*this, rows);
  const Expansion right(*this, columns);
  const Eigen::MatrixXf links = joint_covariance.cast<float>() * right.slopes;
  Eigen::MatrixXf between(std::ssize(rows), std::ssize(columns));
  for (Eigen::Index first = 0; first < between.cols(); first += kColumnsBetweenChecks) {
    ThrowIfCancelled();
    const Eigen::Index count = std::min(kColumnsBetweenChecks, between.cols() - first);
    between.middleCols(first, count).noalias() =
        left.slopes.transpose() * links.middleCols(first, count);
  }
  for (const auto& [part, column, deviation] : right.remainders) {
    ThrowIfCancelled();
    for (const Expansion::Remainder& row :
         std::ranges::equal_range(left.remainders, part, {}, &Expansion::Remainder::part)) {
      between(row.place, column) += row.deviation * deviation;
    }
  }
  return between;
}

Eigen::MatrixXf Belief::Covariance() const {
  std::vector<int> all(population->dimension_count());
  std::iota(all.begin(), all.end(), 0);
  return Covariance(all, all);
}

}  // namespace cogd
