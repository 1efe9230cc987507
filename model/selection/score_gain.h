#pragma once

#include <optional>
#include <span>

#include <Eigen/Core>

#include "model/items/gaussian.h"
#include "model/selection/bank.h"

namespace cogd {

// By candidate, the share of the overall ability's variance that its answer would remove. That
// comes from its information at `aim`, or else from its mean information over the belief. An
// exercise without parameters removes none.
Eigen::ArrayXf ScoreGains(const Bank& bank, std::span<const int> candidates, Gaussian ability,
                          std::optional<double> aim);

}  // namespace cogd
