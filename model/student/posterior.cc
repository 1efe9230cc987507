#include "model/student/posterior.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "model/student/inverse.h"

namespace cogd {
namespace {

constexpr int kMaxSteps = 200;
// Of the last step. Steps shrink about tenfold, so proficiency is within about 1e-6.
constexpr double kTolerance = 1e-4;
// A full Newton step overshoots where the sigmoid is flat, so no logit may move further at once.
constexpr double kMaxLogitStep = 2;
constexpr double kMinVariance = 1e-12;  // A difference of variances can round to less than zero.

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
  for (const ConceptWeight& row : vector) {
    for (const ConceptWeight& column : vector) {
      sum += row.weight * column.weight * matrix(row.dimension, column.dimension);
    }
  }
  return sum;
}

// The observations' relevances, with each dimension replaced by its place among the touched ones.
class TouchedRelevances {
 public:
  TouchedRelevances(std::span<const Observation> observations, Eigen::Index dimension_count) {
    std::vector<int> places(dimension_count, -1);
    weights_.reserve(observations.size());
    starts_.reserve(observations.size() + 1);
    touched_.reserve(observations.size());
    for (const Observation& observation : observations) {
      for (const ConceptWeight& part : observation.curve->relevance) {
        places[part.dimension] = 0;
        weights_.push_back(part);
      }
      starts_.push_back(std::ssize(weights_));
    }
    for (int dimension = 0; dimension < dimension_count; ++dimension) {
      if (places[dimension] < 0) continue;
      places[dimension] = static_cast<int>(touched_.size());
      touched_.push_back(dimension);
    }
    for (ConceptWeight& part : weights_) part.dimension = places[part.dimension];
  }

  const std::vector<int>& touched() const { return touched_; }

  std::span<const ConceptWeight> operator[](size_t observation) const {
    return {weights_.begin() + starts_[observation], weights_.begin() + starts_[observation + 1]};
  }

 private:
  std::vector<int> touched_;
  std::vector<ConceptWeight> weights_;
  std::vector<std::ptrdiff_t> starts_ = {0};
};

}  // namespace

Posterior::Posterior(const Eigen::MatrixXd& prior, std::span<const Observation> observations)
    : prior_(&prior) {
  std::vector<Gaussian> abilities;
  abilities.reserve(observations.size());
  for (const Observation& observation : observations) {
    abilities.push_back({0, QuadraticForm(Continued(prior), observation.curve->relevance)});
  }
  Fit(observations, abilities, kMaxSteps);
}

Posterior::Posterior(const Eigen::MatrixXd& prior, std::span<const Observation> observations,
                     std::span<Gaussian> abilities, int max_steps)
    : prior_(&prior) {
  Fit(observations, abilities, max_steps);
}

void Posterior::Fit(std::span<const Observation> observations, std::span<Gaussian> abilities,
                    int max_steps) {
  if (observations.empty()) return;
  const TouchedRelevances relevances(observations, prior_->rows() + kStyleCount);
  touched_ = relevances.touched();
  sites_.resize(observations.size());
  Eigen::MatrixXd prior_precision = Eigen::MatrixXd::NullaryExpr(
      std::ssize(touched_), std::ssize(touched_), [this](Eigen::Index row, Eigen::Index column) {
        return Continued(*prior_)(touched_[row], touched_[column]);
      });
  Invert(prior_precision);

  Eigen::VectorXd mean;
  Eigen::MatrixXd covariance;
  Eigen::VectorXd shift;
  std::vector<Gaussian> targets(observations.size());
  double damping = 1;
  double last_change = std::numeric_limits<double>::infinity();
  for (int step = 0; step < max_steps && last_change > kTolerance; ++step) {
    covariance = prior_precision;  // The posterior's precision, until it is inverted.
    shift.setZero(covariance.rows());
    for (size_t i = 0; i < observations.size(); ++i) {
      sites_[i] = SiteAt(*observations[i].curve, observations[i].score, abilities[i]);
      for (const ConceptWeight& row : relevances[i]) {
        shift(row.dimension) += sites_[i].shift * row.weight;
        for (const ConceptWeight& column : relevances[i]) {
          covariance(row.dimension, column.dimension) +=
              sites_[i].precision * row.weight * column.weight;
        }
      }
    }
    Invert(covariance);
    mean.noalias() = covariance * shift;

    double change = 0;
    for (size_t i = 0; i < observations.size(); ++i) {
      targets[i] = {0, QuadraticForm(covariance, relevances[i])};
      for (const ConceptWeight& part : relevances[i]) {
        targets[i].mean += part.weight * mean(part.dimension);
      }
      change = std::max(
          {change, std::abs(targets[i].variance - abilities[i].variance),
           std::abs(targets[i].mean - abilities[i].mean) * observations[i].curve->discrimination});
    }
    // Mean and variance can chase each other in a circle; shorter steps end that.
    if (change >= last_change) damping = std::max(0.7 * damping, 0.2);
    last_change = change;
    const double share = damping * kMaxLogitStep / std::max(change, kMaxLogitStep);
    for (size_t i = 0; i < observations.size(); ++i) {
      abilities[i] = {std::lerp(abilities[i].mean, targets[i].mean, share),
                      std::lerp(abilities[i].variance, targets[i].variance, share)};
    }
  }
  mean_shift_ = prior_precision * mean;
  covariance_drop_ = prior_precision - prior_precision * covariance * prior_precision;
}

Gaussian Posterior::Ability(const Relevance& relevance) const {
  Eigen::VectorXd link = Eigen::VectorXd::Zero(std::ssize(touched_));  // Σ[T, :] r
  for (const ConceptWeight& part : relevance) {
    for (int place = 0; place < link.size(); ++place) {
      link(place) += part.weight * Continued(*prior_)(touched_[place], part.dimension);
    }
  }
  const double variance =
      QuadraticForm(Continued(*prior_), relevance) - link.dot(covariance_drop_ * link);
  return {link.dot(mean_shift_), std::max(variance, kMinVariance)};
}

std::vector<Gaussian> Posterior::MeanAbilities(const ConceptTree& tree) const {
  const Eigen::MatrixXd& prior = *prior_;
  Eigen::MatrixXd links(tree.leaf_count(), std::ssize(touched_));
  for (int place = 0; place < links.cols(); ++place) {
    links.col(place) = prior.col(touched_[place]).head(links.rows());
  }
  const Eigen::MatrixXd by_leaf = links.transpose();
  const Eigen::MatrixXd dropped = covariance_drop_ * by_leaf;
  const Eigen::VectorXd means = links * mean_shift_;

  std::vector<Gaussian> abilities(tree.node_count());
  Eigen::VectorXd link(links.cols());
  Eigen::VectorXd drop(links.cols());
  for (int node = 0; node < tree.node_count(); ++node) {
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

Eigen::VectorXd Posterior::Mean() const {
  const Eigen::Index size = prior_->rows();
  Eigen::VectorXd mean = Eigen::VectorXd::Zero(size + kStyleCount);
  for (int place = 0; place < mean_shift_.size(); ++place) {
    if (touched_[place] < size) {
      mean.head(size) += mean_shift_(place) * prior_->col(touched_[place]);
    } else {
      mean(touched_[place]) = mean_shift_(place);
    }
  }
  return mean;
}

Eigen::MatrixXf Posterior::Covariance() const {
  const Eigen::MatrixXd links = (*prior_)(Eigen::seqN(0, prior_->rows()), touched_);
  Eigen::MatrixXf covariance = prior_->cast<float>();
  covariance.noalias() -=
      (links * covariance_drop_).cast<float>() * links.transpose().cast<float>();
  return covariance;
}

}  // namespace cogd
