#pragma once

#include <Eigen/Core>

namespace cogd {

// Of a positive definite matrix, of which only the lower triangle is read.
//
// A live diagnosis spends most of its time here, on a few dozen rows. At that size this is several
// times as fast as Eigen's Cholesky solver.
Eigen::MatrixXd Inverse(const Eigen::MatrixXd& positive_definite);

}  // namespace cogd
