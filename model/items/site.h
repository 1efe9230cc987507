#pragma once

#include <algorithm>

#include "model/items/logistic.h"
#include "model/items/response_curve.h"

namespace cogd {

// The Gaussian factor exp(shift t - precision t² / 2) that replaces one answer's likelihood in a
// posterior. t is the student's ability on the exercise, r · θ.
struct Site {
  double precision;
  double shift;
};

// The site that has the slope and the information of the answer's likelihood, averaged over
// `ability`.
inline Site SiteAt(const ResponseCurve& curve, double score, Gaussian ability) {
  // Averaging over an unsure difficulty flattens the curve, so the answer counts for less.
  const double kappa = Kappa(curve.difficulty_variance);
  const double steepness = kappa * curve.discrimination;
  const auto likelihood =
      WithGuessing(Integrate({steepness * ability.mean - kappa * curve.difficulty,
                              steepness * steepness * ability.variance}),
                   curve.guess);
  const double precision = steepness * steepness * likelihood.information;
  return {precision, steepness * likelihood.Slope(score) + precision * ability.mean};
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
