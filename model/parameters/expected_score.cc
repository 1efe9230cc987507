#include "model/parameters/expected_score.h"

#include <algorithm>
#include <cmath>

namespace cogd {

double DifficultyForScore(const Model& model, ResponseCurve curve, double mean_score) {
  constexpr double kMinShare = 0.02;  // A share of 0 or 1 would need an infinite difficulty.
  constexpr int kSteps = 8;
  const Gaussian ability{model.dynamics.rates.start_level,
                         model.population.Variance(curve.relevance)};
  const auto known = [&](double score) { return (score - curve.guess) / (1 - curve.guess); };
  const double wanted = Logit(std::clamp(known(mean_score), kMinShare, 1 - kMinShare));
  const double kappa = Kappa(curve.Logit(ability).variance);
  for (int step = 0; step < kSteps; ++step) {
    curve.difficulty += (std::log(OddsOf(known(curve.ExpectedScore(ability)))) - wanted) / kappa;
  }
  return curve.difficulty;
}

}  // namespace cogd
