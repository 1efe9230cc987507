#pragma once

#include <span>
#include <vector>

#include "model/student/belief.h"
#include "model/student/observation.h"

namespace cogd {

// What one student's answers say about a θ that does not change, whatever their order: the Gaussian
// that maximises the evidence lower bound. Each answer is replaced by a site, which is refitted
// until it settles. `population` must outlive the result.
//
// `left_out`, unless null, gets each observation's ability as the other observations tell it.
Belief Posterior(const Population& population, std::span<const Observation> observations,
                 Styles styles = Styles::kIgnored, std::vector<Gaussian>* left_out = nullptr);

}  // namespace cogd
