#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "model/posterior.h"
#include "model/training_record.h"

namespace cogd {

// Adds up, over one iteration, how well each answer follows from its student's other answers.
class PredictionTally {
 public:
  // `ability` is the posterior of r · θ, which `site` is the answer's own part of.
  void Add(const ResponseCurve& curve, double score, Gaussian ability, Posterior::Site site) {
    // A posterior that has not settled may seem to owe all of its precision to this answer.
    const double others_share = std::max(1 - site.precision * ability.variance, kMinShare);
    const Gaussian logit =
        curve.Logit({(ability.mean - site.shift * ability.variance) / others_share,
                     ability.variance / others_share});
    const double chance =
        std::clamp(Sigmoid(Kappa(logit.variance) * logit.mean), kMinChance, 1 - kMinChance);
    loss_ -= score * std::log(chance) + (1 - score) * std::log(1 - chance);
    CalibrationBin& sum = sums_[static_cast<size_t>(chance * static_cast<double>(sums_.size()))];
    sum = {sum.answers + 1, sum.predicted + chance, sum.observed + score};
  }

  void AppendTo(TrainingRecord& record) const {
    double answers = 0;
    for (size_t bin = 0; bin < sums_.size(); ++bin) {
      const CalibrationBin& sum = sums_[bin];
      const double count = std::max(static_cast<double>(sum.answers), 1.0);
      record.bins[bin] = {sum.answers, sum.predicted / count, sum.observed / count};
      answers += static_cast<double>(sum.answers);
    }
    record.losses.push_back(loss_ / answers);
  }

 private:
  static constexpr double kMinShare = 0.05;
  static constexpr double kMinChance = 1e-6;

  double loss_ = 0;
  decltype(TrainingRecord::bins) sums_ = {};
};

}  // namespace cogd
