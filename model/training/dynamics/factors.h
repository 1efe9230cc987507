#pragma once

#include <vector>

#include <Eigen/Core>

#include "model/parameters/dynamics.h"

namespace cogd {

// Writes Σ as L Lᵀ plus a diagonal, as nearly as kFactorCount columns allow (principal axis
// factoring). Returns each dimension's row of L and its own variance.
std::vector<ConceptDynamics> Factorise(const Eigen::MatrixXd& covariance);

}  // namespace cogd
