#include "model/selection/score_gain.h"

#include <cmath>

#include "model/items/step_chances.h"

namespace cogd {

Eigen::ArrayXf ScoreGains(const Bank& bank, std::span<const int> candidates, Gaussian ability,
                          std::optional<double> aim) {
  using Nodes = AtAbilities<kFewAbilities>;
  // Gauss-Hermite quadrature.
  const Nodes offsets(-2.3344142F, -0.7419638F, 0.7419638F, 2.3344142F);
  const Nodes weights(0.0458759F, 0.4541241F, 0.4541241F, 0.0458759F);
  const Nodes abilities = static_cast<float>(aim.value_or(ability.mean)) +
                          static_cast<float>(aim ? 0 : std::sqrt(ability.variance)) * offsets;
  Eigen::ArrayXf ratios = Eigen::ArrayXf::Zero(std::ssize(candidates));
  for (int place = 0; place < ratios.size(); ++place) {
    if (const IrtParameters& parameters = bank[candidates[place]].bank_entry.parameters) {
      ratios(place) = (weights * StepChances<kFewAbilities>(parameters, abilities).Information()).sum();
    }
  }
  ratios *= static_cast<float>(ability.variance);
  return ratios / (1 + ratios);
}

}  // namespace cogd
