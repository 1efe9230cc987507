#pragma once

#include <algorithm>

#include <Eigen/Core>

#include "model/course/cancellation.h"

namespace cogd {

// The product of two matrices, in blocks of columns so that a large one can be cancelled.
template <typename Left, typename Right>
auto Product(const Left& left, const Right& right) {
  constexpr Eigen::Index kBlockMultiplications = 1 << 25;
  Eigen::MatrixX<typename Left::Scalar> product(left.rows(), right.cols());
  const Eigen::Index width =
      std::clamp<Eigen::Index>(kBlockMultiplications / (left.size() + 1), 4, 256);
  for (Eigen::Index first = 0; first < right.cols(); first += width) {
    ThrowIfCancelled();
    const Eigen::Index count = std::min(width, right.cols() - first);
    product.middleCols(first, count).noalias() = left * right.middleCols(first, count);
  }
  return product;
}

}  // namespace cogd
