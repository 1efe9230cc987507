#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/parameters/corrector.h"

namespace cogd {

// Fits the corrector's successions. `keys` has the SuccessionKey of each answer. Each logit gets
// the offset that the earlier answers gave, so it is as good as a new answer's will be. The result
// is empty, and the logits are unchanged, unless that is a clear gain.
std::vector<Corrector::Succession> FitSuccessions(std::span<const uint64_t> keys,
                                                  const Eigen::ArrayXf& scores,
                                                  Eigen::ArrayXf& logits);

}  // namespace cogd
