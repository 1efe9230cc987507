#pragma once

#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "model/items/family.h"

namespace cogd {

// The generalised partial credit model (Muraki, 1992), for scores in K ordered steps:
//
//   P(k) ∝ wₖ exp(c z k / K)        w₀ = w_K = 1
//
// The parameters are the other weights. c is set so that, at z = 0, the expected score rises as
// fast as the logistic curve does, up to K. That lets a and b share their priors with the exercises
// that are right or wrong.
struct PartialCredit {
  static constexpr std::string_view kName = "partial_credit";
  static constexpr size_t kMaxParameters = kMaxScoreSteps - 1;
  static constexpr Gaussian kPrior{0, 4};

  // Of each step, up to a common factor.
  template <typename T, typename Parameter>
  static void Likelihoods(const T& odds, std::span<const Parameter> weights, BySteps<T>& by_step) {
    using std::exp, std::log;
    const int steps = static_cast<int>(weights.size()) + 1;
    const double top = steps;
    Parameter total = 2;
    Parameter sum = top;
    Parameter squares = top * top;
    for (int step = 1; step < steps; ++step) {
      total += weights[step - 1];
      sum += 1.0 * step * weights[step - 1];
      squares += 1.0 * step * step * weights[step - 1];
    }
    const Parameter per_step = top / 4 * total * total / (squares * total - sum * sum);  // c / K
    const T ratio = per_step < 1 ? T(exp(per_step * log(odds))) : odds;
    by_step.resize(steps + 1);
    by_step(0) = T(1);
    T power = ratio;
    for (int step = 1; step < steps; ++step) {
      by_step(step) = weights[step - 1] * power;
      power *= ratio;
    }
    by_step(steps) = power;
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
      const Eigen::ArrayXd logs = (on_steps + 0.5).log();
      const Eigen::ArrayXd weights =
          (logs - Eigen::ArrayXd::LinSpaced(steps + 1, logs(0), logs(steps))).exp();
      return {weights.begin() + 1, weights.end() - 1};
    }
    return {};
  }
};

}  // namespace cogd
