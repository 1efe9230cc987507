#pragma once

#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "model/items/family.h"

namespace cogd {

// The generalised partial credit model (Muraki, 1992), for scores in K ordered steps:
//
//   P(k) ∝ wₖ exp(c z k / K)
//
// The parameters are the weights between the ends. Those of the ends multiply to 1, and make the
// expected score a half at z = 0. There, c makes it rise as fast as the logistic curve does, as far
// as c ≤ K allows. So a and b mean what they do for an exercise that is right or wrong.
struct PartialCredit {
  static constexpr std::string_view kName = "partial_credit";
  static constexpr size_t kMaxParameters = kMaxScoreSteps - 1;
  static constexpr Gaussian kPrior{0, 4};

  // Of each step, up to a common factor.
  template <typename T, typename Parameter>
  static void Likelihoods(const T& odds, std::span<const Parameter> weights, BySteps<T>& by_step) {
    using std::exp, std::log, std::sqrt;
    const int steps = static_cast<int>(weights.size()) + 1;
    Parameter total = 0;
    Parameter lead = 0;  // Moments of the score, stretched to run from -1 to 1.
    Parameter squares = 0;
    const double spacing = 2.0 / steps;
    for (int step = 1; step < steps; ++step) {
      const double score = step * spacing - 1;
      total += weights[step - 1];
      lead += score * weights[step - 1];
      squares += score * score * weights[step - 1];
    }
    const Parameter ends = sqrt(lead * lead + 4);  // The sum of their weights.
    const Parameter per_step = (total + ends) / (1.0 * steps * (squares + ends));  // c / K
    const T ratio = per_step < 1 ? T(exp(per_step * log(odds))) : odds;
    const Parameter lowest = lead > 0 ? Parameter((ends + lead) / 2) : Parameter(2 / (ends - lead));
    by_step.resize(steps + 1);
    by_step(0) = T(lowest);
    T power = ratio;
    for (int step = 1; step < steps; ++step) {
      by_step(step) = weights[step - 1] * power;
      power *= ratio;
    }
    by_step(steps) = power / lowest;
  }

  // Empty unless the scores between 0 and 1 lie on a few steps. It takes the fewest that will do.
  static std::vector<double> Start(const ScoreCounts& counts) {
    constexpr double kMinPartialScores = 8;  // Fewer could lie on steps by chance.
    constexpr double kMinShareOnSteps = 0.95;
    constexpr double kRounding = 0.51;  // In hundredths.
    for (int steps = 2; steps <= kMaxScoreSteps; ++steps) {
      Eigen::ArrayXd on_steps = Eigen::ArrayXd::Zero(steps + 1);
      double between = 0;
      for (const auto& [score, count] : counts) {
        const auto step = static_cast<int>(std::lround(score * steps / 100.0));
        const bool is_on_step = std::abs(score - 100.0 * step / steps) < kRounding;
        (is_on_step ? on_steps(step) : between) += static_cast<double>(count);
      }
      const double partial = on_steps.segment(1, steps - 1).sum();
      if (partial + between < kMinPartialScores) return {};
      if (partial < kMinShareOnSteps * (partial + between)) continue;
      // The shares of the steps, tilted until their mean is in the middle.
      constexpr int kTilts = 100;
      const Eigen::ArrayXd scores = Eigen::ArrayXd::LinSpaced(steps + 1, -1, 1);
      Eigen::ArrayXd weights = on_steps + 0.5;
      for (int tilt = 0; tilt < kTilts; ++tilt) {
        weights *= (-(weights * scores).sum() / weights.sum() * scores).exp();
      }
      weights /= std::sqrt(weights(0) * weights(steps));
      return {weights.begin() + 1, weights.end() - 1};
    }
    return {};
  }
};

}  // namespace cogd
