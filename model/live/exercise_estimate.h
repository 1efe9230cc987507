#pragma once

#include <algorithm>
#include <cstdint>

#include "model/items/discrimination_prior.h"
#include "model/parameters/model.h"
#include "model/student/forecast.h"

namespace cogd {

// An exercise's curve as answers come in. Each is one step of a Kalman filter on the difficulty and
// the discrimination, with the student's ability integrated out.
class ExerciseEstimate {
 public:
  explicit ExerciseEstimate(const Exercise& trained)
      : curve_(trained.curve), response_count_(trained.response_count) {
    // Training does not keep how sure it was of a discrimination.
    constexpr double kNewVariance = 0.3;
    constexpr double kInformationPerAnswer = 0.15;
    discrimination_variance_ =
        1 / (1 / kNewVariance + kInformationPerAnswer * static_cast<double>(response_count_));
  }

  // `forecast` was made with curve().
  void Learn(const Forecast& forecast, double score) {
    ++response_count_;
    if (curve_.is_anchored) return;
    const ScoreTerms<double> innovation = InnovationOf(curve_.scoring(), forecast.logit, score);
    const double ability =
        (forecast.logit.mean + curve_.difficulty - forecast.style - forecast.carried) /
        curve_.discrimination;
    const double link = discrimination_variance_ * ability;
    // The forecast has the doubt about the difficulty in it, but not that about the discrimination.
    const double share = 1 / (1 + link * ability * innovation.information);
    const DiscriminationPrior bounds;
    curve_.discrimination =
        std::clamp(curve_.discrimination + share * link * innovation.slope, bounds.min, bounds.max);
    discrimination_variance_ *= share;
    double& variance = curve_.difficulty_variance;
    curve_.difficulty -= share * variance * innovation.slope;
    variance -= share * variance * variance * innovation.information;
  }

  const ResponseCurve& curve() const { return curve_; }
  int64_t response_count() const { return response_count_; }

 private:
  ResponseCurve curve_;
  int64_t response_count_;
  double discrimination_variance_;
};

}  // namespace cogd
