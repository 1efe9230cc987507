#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/networks/corrector/train_corrector.h"

namespace cogd {

// Fits the corrector's successions. `keys` has the SuccessionKey of each example. Each example's
// logit gets the offset that the earlier examples gave, so it is as good as a new answer's will be.
// The result is empty, and the examples are unchanged, unless that is a clear gain.
std::vector<Corrector::Succession> FitSuccessions(std::span<const uint64_t> keys,
                                                  CorrectorExamples& examples);

}  // namespace cogd
