#include "model/selection/information_gain.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace cogd {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();
constexpr float kMinSpread = 1e-9;  // An interval at 0 or 1 can round to no width.

}  // namespace

InformationGain::InformationGain(const Bank& bank, const Belief& belief,
                                 std::span<const Proficiency> diagnosis,
                                 std::span<const int> targets)
    : bank_(&bank),
      mean_(belief.Mean().cast<float>()),
      covariance_(belief.Covariance()),
      links_(std::ssize(targets), covariance_.cols()),
      overlaps_(Eigen::MatrixXf::Constant(covariance_.rows(), covariance_.cols(), kUnknown)) {
  float total_variance = 0;
  Eigen::VectorXf link(covariance_.rows());
  for (int target = 0; target < links_.rows(); ++target) {
    const std::vector<int>& leaves = bank.tree().LeavesUnder(targets[target]);
    link.setZero();
    for (const int leaf : leaves) link += covariance_.col(leaf);
    float variance = 0;
    for (const int leaf : leaves) variance += link(leaf);
    // The interval's width stands for the deviation of proficiency.
    const Proficiency& now = diagnosis[targets[target]];
    const float spread = std::max(static_cast<float>(now.upper - now.lower), kMinSpread);
    links_.row(target) = spread / std::sqrt(std::max(variance, kMinSpread)) * link;
    total_variance += spread * spread;
  }
  links_ /= std::sqrt(total_variance);
}

float InformationGain::Overlap(int row, int column) {
  if (std::isnan(overlaps_(row, column))) [[unlikely]] {
    overlaps_(row, column) = overlaps_.transpose()(row, column) =
        links_.col(row).dot(links_.col(column));
  }
  return overlaps_(row, column);
}

InformationGain::Forecast InformationGain::ForecastFor(std::span<const int> exercises) {
  Eigen::ArrayXf logits(exercises.size());
  Eigen::ArrayXf variances(exercises.size());
  Eigen::ArrayXf guesses(exercises.size());
  Eigen::ArrayXf reaches(exercises.size());  // a² |links r|²
  const CurveTable& curves = bank_->curves();
  for (int i = 0; i < logits.size(); ++i) {
    const std::span<const Entry> relevance = curves.RelevanceOf(exercises[i]);
    float mean = 0;
    float variance = 0;
    float reach = 0;
    for (size_t part = 0; part < relevance.size(); ++part) {
      const auto [dimension, weight] = relevance[part];
      mean += weight * mean_(dimension);
      variance += weight * weight * covariance_(dimension, dimension);
      reach += weight * weight * Overlap(dimension, dimension);
      // Both matrices are symmetric, so each pair is visited once.
      for (const auto& [other, other_weight] : relevance.first(part)) {
        const float both = 2 * weight * other_weight;
        variance += both * covariance_(other, dimension);
        reach += both * Overlap(other, dimension);
      }
    }
    const auto [a, b, b_variance, guess] = curves.CurveOf(exercises[i]);
    guesses(i) = guess;
    logits(i) = a * mean - b;
    variances(i) = a * a * variance + b_variance;
    reaches(i) = a * a * reach;
  }
  Forecast forecast{.kappa = Kappa(variances.max(0))};
  forecast.gain = forecast.kappa.square() *
                  WithGuessing(LikelihoodAt(forecast.kappa * logits), guesses).information *
                  reaches.max(0);
  return forecast;
}

void InformationGain::Expect(int exercise) {
  const ResponseCurve& curve = (*bank_)[exercise].curve;
  Eigen::VectorXf slope = Eigen::VectorXf::Zero(covariance_.rows());  // a r
  for (const ConceptWeight& part : curve.relevance) {
    slope(part.dimension) = static_cast<float>(curve.discrimination * part.weight);
  }
  const Eigen::VectorXf link = covariance_ * slope;
  const Eigen::VectorXf target_link = links_ * slope;
  const double kappa = Kappa(slope.dot(link) + curve.difficulty_variance);
  const double logit = slope.dot(mean_.head(slope.size())) - curve.difficulty;
  const auto information = static_cast<float>(
      kappa * kappa * WithGuessing(LikelihoodAt(kappa * logit), curve.guess).information);
  covariance_.noalias() -= information * link * link.transpose();
  links_.noalias() -= information * target_link * link.transpose();
  overlaps_.setConstant(kUnknown);
}

}  // namespace cogd
