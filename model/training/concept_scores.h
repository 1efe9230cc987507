#pragma once

#include <Eigen/Core>

namespace cogd {

// A number for each exercise (row) and leaf concept (column).
using ConceptScores = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace cogd
