#pragma once

#include <Eigen/Core>

#include "model/course/concept_tree.h"

// Covariances of θ in which two leaves go together by how many levels of the tree they share.
namespace cogd {

// Half of a leaf's variance is common to all leaves, a quarter is shared with its chapters, and a
// quarter is its own.
Eigen::MatrixXd TreeCovariance(const ConceptTree& tree);

// The one whose shares are, on average, those of `covariance`.
Eigen::MatrixXd TreeCovarianceLike(const ConceptTree& tree, const Eigen::MatrixXd& covariance);

}  // namespace cogd
