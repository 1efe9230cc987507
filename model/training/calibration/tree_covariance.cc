#include "model/training/calibration/tree_covariance.h"

#include <algorithm>
#include <vector>

#include "model/parameters/model.h"

namespace cogd {
namespace {

// The general ability is the common part, and this much more of its own.
constexpr double kGeneralOwnShare = 0.2;
constexpr double kMinVariance = 0.01;  // Of the common and the own part, so that Σ has an inverse.

// For each two dimensions, the levels at which they are in one group: from 0 to the tree's depth.
Eigen::MatrixXi SharedLevels(const ConceptTree& tree) {
  const int size = GeneralDimension(tree) + 1;
  Eigen::MatrixXi shared = Eigen::MatrixXi::Zero(size, size);
  for (int level = 0; level < tree.depth(); ++level) {
    for (const std::vector<int>& group : tree.GroupsAt(level)) shared(group, group).array() += 1;
  }
  return shared;
}

Eigen::MatrixXd FromLevels(const Eigen::MatrixXi& shared, const std::vector<double>& by_level) {
  Eigen::MatrixXd covariance = shared.unaryExpr([&](int levels) { return by_level[levels]; });
  covariance.bottomRightCorner<1, 1>() *= 1 + kGeneralOwnShare;
  return covariance;
}

}  // namespace

Eigen::MatrixXd TreeCovariance(const ConceptTree& tree) {
  std::vector<double> by_level = {0.5};
  // The chapters' quarter is split evenly among the levels.
  for (int level = 1; level < tree.depth(); ++level) {
    by_level.push_back(0.5 + 0.25 * level / (tree.depth() - 1));
  }
  by_level.push_back(1);
  return FromLevels(SharedLevels(tree), by_level);
}

Eigen::MatrixXd TreeCovarianceLike(const ConceptTree& tree, const Eigen::MatrixXd& covariance) {
  const Eigen::MatrixXi shared = SharedLevels(tree);
  std::vector<double> by_level;
  double least = kMinVariance;
  for (int levels = 0; levels <= tree.depth(); ++levels) {
    const auto is_such = shared.array() == levels;
    const double mean = is_such.select(covariance, 0).sum() /
                        static_cast<double>(std::max<Eigen::Index>(is_such.count(), 1));
    // No level may take variance away.
    least =
        by_level.emplace_back(std::max(mean, least + (levels == tree.depth() ? kMinVariance : 0)));
  }
  return FromLevels(shared, by_level);
}

}  // namespace cogd
