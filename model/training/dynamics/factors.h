#pragma once

#include <vector>

#include "model/parameters/dynamics.h"
#include "model/parameters/population.h"

namespace cogd {

// Writes Σ as L Lᵀ plus a diagonal, as nearly as kFactorCount columns allow (principal axis
// factoring). Returns each dimension's row of L and its own variance.
std::vector<ConceptDynamics> Factorise(const Population& population);

}  // namespace cogd
