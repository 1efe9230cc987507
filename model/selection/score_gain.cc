#include "model/selection/score_gain.h"

#include <cmath>

#include "model/items/step_chances.h"

namespace cogd {

Eigen::ArrayXf ScoreGains(const Bank& bank, std::span<const int> candidates, Gaussian ability,
                          std::optional<double> aim) {
  const FewAbilities abilities =
      static_cast<float>(aim.value_or(ability.mean)) +
      static_cast<float>(aim ? 0 : std::sqrt(ability.variance)) * NormalNodes();
  Eigen::ArrayXf ratios = Eigen::ArrayXf::Zero(std::ssize(candidates));
  for (int place = 0; place < ratios.size(); ++place) {
    if (const IrtParameters& parameters = bank[candidates[place]].bank_entry.parameters) {
      ratios(place) =
          (NormalWeights() * StepChances<kFewAbilities>(parameters, abilities).Information()).sum();
    }
  }
  ratios *= static_cast<float>(ability.variance);
  return ratios / (1 + ratios);
}

}  // namespace cogd
