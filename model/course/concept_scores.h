#pragma once

#include <Eigen/Core>

namespace cogd {

// A number for each exercise or student (row) and each leaf concept (column).
using ConceptScores = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace cogd
