#include "model/training/label_sources/confidence.h"

#include <algorithm>
#include <cmath>

#include "model/items/logistic.h"

namespace cogd {
namespace {

constexpr int kMaxLogit = 10;
// Slopes and biases are tried on a grid of this many values each, within these bounds.
constexpr int kGridSize = 61;
constexpr double kMinSlope = 0.1;
constexpr double kMaxSlope = 1.9;
constexpr double kMaxBias = 3;

double LogitOverChance(double probability, double chance) {
  const double bound = Sigmoid(-1.0 * kMaxLogit);
  return Logit(std::clamp((probability - chance) / (1 - chance), bound, 1 - bound));
}

Eigen::ArrayXd LogDensity(const Eigen::ArrayXd& values, Gaussian prior) {
  return -(values - prior.mean).square() / (2 * prior.variance);
}

}  // namespace

Confidence::Confidence(std::span<const CheckedGuess> guesses, int leaf_count,
                       const ConfidenceOptions& options)
    : blind_chance_(1.0 / std::max(leaf_count, 2)), curve_(2 * kMaxLogit + 1) {
  const Eigen::ArrayXd slopes =
      Eigen::ArrayXd::LinSpaced(kGridSize, kMinSlope, kMaxSlope).replicate(kGridSize, 1);
  const Eigen::ArrayXd biases = Eigen::RowVectorXd::LinSpaced(kGridSize, -kMaxBias, kMaxBias)
                                    .replicate(kGridSize, 1)
                                    .reshaped();
  const auto over_chance = [&](double logit) -> Eigen::ArrayXd {
    if (logit > 0) logit *= options.upper_slope_share;
    return (1 + (-slopes * logit - biases).exp()).inverse();
  };
  Eigen::ArrayXd posterior = LogDensity(slopes, options.slope) + LogDensity(biases, options.bias);
  for (const CheckedGuess& guess : guesses) {
    Eigen::ArrayXd chances =
        (1 - blind_chance_) * (1 - over_chance(LogitOverChance(guess.probability, blind_chance_)));
    if (guess.is_right) chances = 1 - chances;
    posterior += guess.weight * chances.log();
  }
  posterior = (posterior - posterior.maxCoeff()).exp();
  posterior /= posterior.sum();
  for (int logit = -kMaxLogit; logit <= kMaxLogit; ++logit) {
    curve_(logit + kMaxLogit) = Logit((posterior * over_chance(logit)).sum());
  }
}

void Confidence::Apply(std::span<ConceptWeight> listed) const {
  if (listed.empty()) return;
  ConceptWeight& likeliest = *std::ranges::max_element(listed, {}, &ConceptWeight::weight);
  const double claimed = likeliest.weight;
  if (claimed <= blind_chance_) return;
  const double place = LogitOverChance(claimed, blind_chance_) + kMaxLogit;
  const int below = std::clamp(static_cast<int>(place), 0, 2 * kMaxLogit - 1);
  const double chance = std::lerp(
      blind_chance_, 1.0, Sigmoid(std::lerp(curve_(below), curve_(below + 1), place - below)));
  if (chance < claimed) {
    const double kept = (chance - blind_chance_) / (claimed - blind_chance_);
    for (ConceptWeight& each : listed) each.weight = std::lerp(blind_chance_, each.weight, kept);
    return;
  }
  // Among equals, the first must not come out ahead.
  if (chance == claimed || std::ranges::count(listed, claimed, &ConceptWeight::weight) > 1) return;
  for (ConceptWeight& each : listed) each.weight *= (1 - chance) / (1 - claimed);
  likeliest.weight = chance;
}

}  // namespace cogd
