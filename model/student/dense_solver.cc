#include "model/student/dense_solver.h"

#include <algorithm>

#include "model/course/cancellation.h"
#include "model/student/inverse.h"
#include "model/student/product.h"

namespace cogd {
namespace {

// Σ, continued by the identity.
auto Continued(const Eigen::MatrixXd& prior) {
  return [&prior](int row, int column) {
    if (row < prior.rows() && column < prior.rows()) return prior(row, column);
    return row == column ? 1.0 : 0.0;
  };
}

template <typename Matrix>
double QuadraticForm(const Matrix& matrix, std::span<const ConceptWeight> vector) {
  double sum = 0;
  ThrowIfCancelled();
  for (const ConceptWeight& row : vector) {
    for (const ConceptWeight& column : vector) {
      sum += row.weight * column.weight * matrix(row.dimension, column.dimension);
    }
  }
  return sum;
}

}  // namespace

DenseSolver::DenseSolver(const Eigen::MatrixXd& prior, std::span<const Observation> observations)
    : prior_(&prior), touched_(TouchedDimensions(observations)) {
  for (const Observation& observation : observations) {
    for (ConceptWeight& part : relevances_.emplace_back(observation.curve->relevance)) {
      part.dimension =
          static_cast<int>(std::ranges::lower_bound(touched_, part.dimension) - touched_.begin());
    }
  }
  prior_precision_ = Eigen::MatrixXd::NullaryExpr(
      std::ssize(touched_), std::ssize(touched_), [this](Eigen::Index row, Eigen::Index column) {
        return Continued(*prior_)(touched_[row], touched_[column]);
      });
  Invert(prior_precision_);
}

void DenseSolver::Solve(std::span<const Site> sites) {
  covariance_ = prior_precision_;  // The posterior's precision, until it is inverted.
  Eigen::VectorXd shift = Eigen::VectorXd::Zero(covariance_.rows());
  for (size_t i = 0; i < sites.size(); ++i) {
    ThrowIfCancelled();
    for (const auto& [row, weight] : relevances_[i]) {
      shift(row) += sites[i].shift * weight;
      for (const auto& [column, other] : relevances_[i]) {
        covariance_(row, column) += sites[i].precision * weight * other;
      }
    }
  }
  Invert(covariance_);
  mean_.noalias() = covariance_ * shift;
}

Gaussian DenseSolver::AbilityOn(size_t observation) const {
  Gaussian ability{0, QuadraticForm(covariance_, relevances_[observation])};
  for (const auto& [place, weight] : relevances_[observation])
    ability.mean += weight * mean_(place);
  return ability;
}

Gaussian DenseSolver::Ability(const Relevance& relevance) const {
  Eigen::VectorXd link = Eigen::VectorXd::Zero(std::ssize(touched_));  // Σ[T, :] r
  for (const ConceptWeight& part : relevance) {
    for (int place = 0; place < link.size(); ++place) {
      link(place) += part.weight * Continued(*prior_)(touched_[place], part.dimension);
    }
  }
  const Eigen::VectorXd slopes = prior_precision_ * link;
  const double variance = QuadraticForm(Continued(*prior_), relevance) - link.dot(slopes) +
                          slopes.dot(covariance_ * slopes);
  return {slopes.dot(mean_), std::max(variance, kMinVariance)};
}

Eigen::MatrixXd DenseSolver::CovarianceDrop() const {
  return prior_precision_ - Product(prior_precision_, Product(covariance_, prior_precision_));
}

std::vector<Gaussian> DenseSolver::MeanAbilities(const ConceptTree& tree) const {
  const Eigen::MatrixXd& prior = *prior_;
  Eigen::MatrixXd links(tree.leaf_count(), std::ssize(touched_));
  for (int place = 0; place < links.cols(); ++place) {
    ThrowIfCancelled();
    links.col(place) = prior.col(touched_[place]).head(links.rows());
  }
  const Eigen::MatrixXd by_leaf = links.transpose();
  const Eigen::MatrixXd dropped = Product(CovarianceDrop(), by_leaf);
  const Eigen::VectorXd means = links * (prior_precision_ * mean_);

  std::vector<Gaussian> abilities(tree.node_count());
  Eigen::VectorXd link(links.cols());
  Eigen::VectorXd drop(links.cols());
  for (int node = 0; node < tree.node_count(); ++node) {
    ThrowIfCancelled();
    const std::vector<int>& leaves = tree.LeavesUnder(node);
    Gaussian sum;
    link.setZero();
    drop.setZero();
    for (const int leaf : leaves) {
      sum.mean += means(leaf);
      for (const int other : leaves) sum.variance += prior(other, leaf);
      link += by_leaf.col(leaf);
      drop += dropped.col(leaf);
    }
    const auto count = static_cast<double>(leaves.size());
    abilities[node] = {sum.mean / count,
                       std::max((sum.variance - link.dot(drop)) / (count * count), kMinVariance)};
  }
  return abilities;
}

Eigen::VectorXd DenseSolver::Mean() const {
  const Eigen::Index size = prior_->rows();
  const Eigen::VectorXd shift = prior_precision_ * mean_;
  Eigen::VectorXd mean = Eigen::VectorXd::Zero(size + kStyleCount);
  for (int place = 0; place < shift.size(); ++place) {
    if (touched_[place] < size) {
      mean.head(size) += shift(place) * prior_->col(touched_[place]);
    } else {
      mean(touched_[place]) = shift(place);
    }
  }
  return mean;
}

Eigen::MatrixXf DenseSolver::Covariance() const {
  const Eigen::MatrixXd links = (*prior_)(Eigen::seqN(0, prior_->rows()), touched_);
  const Eigen::MatrixXf left = Product(links, CovarianceDrop()).cast<float>();
  Eigen::MatrixXf covariance = Product(left, links.transpose().cast<float>().eval());
  covariance = prior_->cast<float>() - covariance;
  return covariance;
}

}  // namespace cogd
