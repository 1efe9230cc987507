#pragma once

#include <algorithm>

#include "model/items/response_curve.h"

namespace cogd {

// The Gaussian factor exp(shift t - precision t² / 2) that replaces one answer's likelihood in a
// posterior. t is the student's ability on the exercise, r · θ.
template <typename Values>
struct BasicSite {
  Values precision;
  Values shift;
};
using Site = BasicSite<double>;

// The site that has the slope and the information of the answer's likelihood, averaged over
// `ability`. `average` takes the mean and the variance of the logit, and gives the score's terms.
// Averaging over an unsure difficulty flattens the curve by `kappa`, so the answer counts for less.
template <typename Values, typename Average>
BasicSite<Values> SiteFrom(const Values& a, const Values& b, const Values& kappa,
                           const Values& mean, const Values& variance, const Average& average) {
  const Values steepness = kappa * a;
  const ScoreTerms<Values> terms =
      average(steepness * mean - kappa * b, steepness * steepness * variance);
  const Values precision = steepness * steepness * terms.information;
  return {precision, steepness * terms.slope + precision * mean};
}

inline Site SiteAt(const ResponseCurve& curve, double score, Gaussian ability) {
  return SiteFrom(curve.discrimination, curve.difficulty, Kappa(curve.difficulty_variance),
                  ability.mean, ability.variance, [&](double mean, double variance) {
                    return curve.scoring().Terms(Integrate({mean, variance}), score);
                  });
}

// Takes one answer out of a posterior by dividing by its site.
class LeaveOneOut {
 public:
  // `ability` is the posterior of r · θ, with the answer in it.
  LeaveOneOut(Gaussian ability, Site site) : ability_(ability) {
    // A posterior that has not converged may seem to owe all of its precision to this answer.
    constexpr double kMinShareOfOthers = 0.05;
    const double share = std::max(1 - site.precision * ability.variance, kMinShareOfOthers);
    mean_step_ = (site.precision * ability.mean - site.shift) / share;
    variance_step_ = site.precision / share;
  }

  // r · θ, as the student's other answers tell it.
  Gaussian Ability() const {
    return {ability_.mean + mean_step_ * ability_.variance,
            ability_.variance + variance_step_ * ability_.variance * ability_.variance};
  }

  // Anything else that has the covariance c with r · θ gains c times the first in its mean, and c²
  // times the second in its variance.
  double mean_step() const { return mean_step_; }
  double variance_step() const { return variance_step_; }

 private:
  Gaussian ability_;
  double mean_step_;
  double variance_step_;
};

}  // namespace cogd
