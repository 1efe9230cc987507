#include "model/parameters/expected_score.h"

#include <algorithm>
#include <cmath>

namespace cogd {

double DifficultyForScore(const Model& model, ResponseCurve curve, double mean_score) {
  constexpr double kMinShare = 0.02;  // A share of 0 or 1 would need an infinite difficulty.
  constexpr double kMaxDifficulty = 16;
  constexpr int kHalvings = 20;
  const Gaussian ability{model.dynamics.rates.start_level,
                         model.population.Variance(curve.relevance)};
  const double wanted = std::clamp(mean_score, std::lerp(curve.guess, 1, kMinShare),
                                   std::lerp(curve.guess, 1, 1 - kMinShare));
  curve.difficulty = 0;
  for (int halving = 1; halving <= kHalvings; ++halving) {
    curve.difficulty +=
        std::copysign(std::ldexp(kMaxDifficulty, -halving), curve.ExpectedScore(ability) - wanted);
  }
  return curve.difficulty;
}

}  // namespace cogd
