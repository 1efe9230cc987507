#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>

#include <Eigen/Core>

#include "model/items/gaussian.h"

// The logistic likelihood of a score y, from 0 to 1, given a logit z:
//
//   value        y log p + (1 - y) log(1 - p)        p = σ(z) = 1 / (1 + exp(-z))
//   slope        y - p                               the first derivative by z
//   information  p (1 - p)                           minus the second derivative
//
// Training, serving and selection all get these from here. A function that takes `Values` works on
// one number or, element by element, on an Eigen array.
namespace cogd {

template <std::floating_point Real>
Real Sigmoid(Real logit) {
  return 1 / (1 + std::exp(-logit));
}

// The inverse of Sigmoid.
inline double Logit(double chance) { return std::log(chance / (1 - chance)); }

// The likelihood around one logit, or its mean over a distribution of logits.
template <typename Values>
struct Likelihood {
  Values chance;  // p, which is also the expected score.
  Values information;

  template <typename Score>
  auto Slope(Score score) const {
    return score - chance;
  }
};

// Both get the information from the odds, since 1 - p would round to 0 on a very easy exercise.
template <std::floating_point Real>
Likelihood<Real> LikelihoodAt(Real logit) {
  const Real odds = std::exp(-std::abs(logit));
  const Real commoner = 1 / (1 + odds);
  return {logit < 0 ? odds * commoner : commoner, odds * commoner * commoner};
}

Likelihood<Eigen::ArrayXf> LikelihoodAt(const Eigen::ArrayXf& logits);

// The value, from the logit and its chance. That is log p - (1 - y) z.
template <typename Score, typename Values>
auto LogLikelihood(Score score, const Values& logit, const Values& chance) {
  using std::log;
  return log(chance) - (1 - score) * logit;
}

// Minus the value, for judging a prediction. A chance of 0 or 1 counts as one in a million off.
inline double LogLoss(double score, double chance) {
  constexpr double kMinChance = 1e-6;
  const double bounded = std::clamp(chance, kMinChance, 1 - kMinChance);
  return -LogLikelihood(score, Logit(bounded), bounded);
}

// κ = 1 / √(1 + π Var[z] / 8). For a Gaussian z, the mean of σ(z) is within 0.02 of σ(κ E[z])
// (MacKay, 1992). Loops over every concept or exercise use this in place of Integrate.
template <std::floating_point Real>
Real Kappa(Real variance) {
  return 1 / std::sqrt(1 + std::numbers::pi_v<Real> / 8 * variance);
}

template <typename Array>
Eigen::ArrayXf Kappa(const Eigen::ArrayBase<Array>& variances) {
  return (1 + std::numbers::pi_v<float> / 8 * variances).rsqrt();
}

// κ E[z].
inline double ModeratedLogit(Gaussian logit) { return Kappa(logit.variance) * logit.mean; }

// The means of the chance and of the information over a Gaussian logit of any variance.
Likelihood<double> Integrate(Gaussian logit);

// Nearly the same for many logits at once, by σ(κ E[z]) and its slope. It is far quicker, so
// training uses it.
Likelihood<Eigen::ArrayXf> Integrate(const Eigen::ArrayXf& means, const Eigen::ArrayXf& variances);

Eigen::ArrayXf LogLoss(const Eigen::ArrayXf& scores, const Eigen::ArrayXf& chances);

}  // namespace cogd
