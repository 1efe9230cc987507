#pragma once

#include <Eigen/Core>

namespace cogd {

// In place. Only the lower triangle is read.
//
// A live diagnosis spends most of its time here, on a few dozen rows. At that size this is several
// times as fast as Eigen's Cholesky solver.
void Invert(Eigen::MatrixXd& positive_definite);

}  // namespace cogd
