#pragma once

#include "model/parameters/population.h"

namespace cogd {

// The population whose Σ is nearest to one that is given entry by entry, as format 1 has it.
Population Factorise(const ConceptTree& tree, const Eigen::MatrixXd& covariance);

}  // namespace cogd
