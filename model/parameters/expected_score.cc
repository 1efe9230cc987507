#include "model/parameters/expected_score.h"

#include <algorithm>

#include "model/parameters/dynamics.h"

namespace cogd {

double DifficultyForScore(const Model& model, ResponseCurve curve, double mean_score) {
  constexpr double kMinShare = 0.02;  // A share of 0 or 1 would need an infinite difficulty.
  constexpr int kSteps = 4;
  const Gaussian ability{model.dynamics ? model.dynamics->rates.start_level : 0,
                         model.population.Variance(curve.relevance)};
  const double known = (mean_score - curve.guess) / (1 - curve.guess);
  const double wanted = Logit(std::clamp(known, kMinShare, 1 - kMinShare));
  const double kappa = Kappa(curve.Logit(ability).variance);
  for (int step = 0; step < kSteps; ++step) {
    curve.difficulty += (Logit(Integrate(curve.Logit(ability)).chance) - wanted) / kappa;
  }
  return curve.difficulty;
}

}  // namespace cogd
