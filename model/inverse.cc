#include "model/inverse.h"

namespace cogd {
namespace {

// Columns are padded to a multiple of this, so that no loop has a remainder.
constexpr Eigen::Index kLanes = 8;

// Subtracts `scale` v vᵀ from the lower triangle.
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
void SubtractOuterProduct(double* __restrict matrix, Eigen::Index rows, Eigen::Index columns,
                          const double* __restrict v, double scale) {
  for (Eigen::Index column = 0; column < columns; ++column, matrix += rows) {
    const double factor = scale * v[column];
    for (Eigen::Index first = column / kLanes * kLanes; first < rows; first += kLanes) {
#pragma GCC unroll 8
      for (Eigen::Index lane = 0; lane < kLanes; ++lane) {
        matrix[first + lane] -= factor * v[first + lane];
      }
    }
  }
}

}  // namespace

// Sweeping every pivot turns a symmetric matrix into minus its inverse (Goodnight, 1979).
Eigen::MatrixXd Inverse(const Eigen::MatrixXd& positive_definite) {
  const Eigen::Index size = positive_definite.rows();
  Eigen::MatrixXd swept = Eigen::MatrixXd::Zero((size + kLanes - 1) / kLanes * kLanes, size);
  swept.topRows(size) = positive_definite;
  Eigen::VectorXd line = Eigen::VectorXd::Zero(swept.rows());
  for (Eigen::Index pivot = 0; pivot < size; ++pivot) {
    auto left = swept.row(pivot).head(pivot);
    auto below = swept.col(pivot).segment(pivot, size - pivot);
    line.head(pivot) = left;
    line.segment(pivot, size - pivot) = below;
    const double scale = 1 / line(pivot);
    SubtractOuterProduct(swept.data(), swept.rows(), size, line.data(), scale);
    left = scale * line.head(pivot);
    below = scale * line.segment(pivot, size - pivot);
    swept(pivot, pivot) = -scale;
  }
  swept = -swept;
  return swept.topRows(size).selfadjointView<Eigen::Lower>();
}

}  // namespace cogd
