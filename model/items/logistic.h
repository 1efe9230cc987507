#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>

#include <Eigen/Core>

#include "model/items/gaussian.h"

// The chance s = σ(z) = 1 / (1 + exp(-z)) of knowing an exercise with the logit z, and its slope
// s (1 - s), which is also the information of a right or wrong answer.
namespace cogd {

// One number, which may be dual, and not an array.
template <typename T>
concept Number = !requires(T array) { array.rows(); };

template <std::floating_point Real>
Real Sigmoid(Real logit) {
  return 1 / (1 + std::exp(-logit));
}

// The inverse of Sigmoid.
inline double Logit(double chance) { return std::log(chance / (1 - chance)); }

// At one logit, or on average over a distribution of logits. `Values` is a number or an array.
template <typename Values>
struct Logistic {
  Values chance;
  Values information;
};

// Both get the information from the odds, since 1 - s would round to 0 on a very easy exercise.
template <Number T>
Logistic<T> LogisticAt(const T& logit) {
  using std::abs, std::exp;
  const T odds = exp(-abs(logit));
  const T commoner = 1 / (1 + odds);
  return {logit < 0 ? T(odds * commoner) : commoner, odds * commoner * commoner};
}

Logistic<Eigen::ArrayXf> LogisticAt(const Eigen::ArrayXf& logits);

// For judging the prediction of a score from 0 to 1. A chance of 0 or 1 counts as one in a million
// off.
inline double LogLoss(double score, double chance) {
  constexpr double kMinChance = 1e-6;
  const double bounded = std::clamp(chance, kMinChance, 1 - kMinChance);
  return -score * std::log(bounded) - (1 - score) * std::log(1 - bounded);
}

Eigen::ArrayXf LogLoss(const Eigen::ArrayXf& scores, const Eigen::ArrayXf& chances);

// κ = 1 / √(1 + π Var[z] / 8). For a Gaussian z, the mean of σ(z) is within 0.02 of σ(κ E[z])
// (MacKay, 1992). Loops over every answer or exercise use this in place of Integrate.
template <Number T>
T Kappa(const T& variance) {
  using std::sqrt;
  return 1 / sqrt(1 + std::numbers::pi / 8 * variance);
}

template <typename Array>
Eigen::ArrayXf Kappa(const Eigen::ArrayBase<Array>& variances) {
  return (1 + std::numbers::pi_v<float> / 8 * variances).rsqrt();
}

// Where a parameter multiplies a Gaussian x in the logit, the slope of κ E[z] by that parameter,
// over κ. `link` is Cov(x, z): a larger parameter also widens the logit, which lowers κ.
template <typename Values, typename Mean, typename Link>
Mean SlopeByWeight(const Values& logit_mean, const Values& kappa, const Mean& mean,
                   const Link& link) {
  return mean - std::numbers::pi_v<typename Mean::Scalar> / 8 * logit_mean * kappa * kappa * link;
}

// The means over a Gaussian logit of any variance, by quadrature.
Logistic<double> Integrate(Gaussian logit);

// Nearly the same for many logits at once, by σ(κ E[z]) and its slope.
Logistic<Eigen::ArrayXf> Moderate(const Eigen::ArrayXf& means, const Eigen::ArrayXf& variances);

}  // namespace cogd
