#pragma once

#include <vector>

#include <torch/types.h>

#include "model/sparse_rows.h"

namespace cogd {

// A constant sparse matrix on a device, kept together with its transpose so that the product and
// its gradient are each a single embedding_bag.
class SparseInput {
 public:
  SparseInput(const SparseRows& rows, int column_count, torch::Device device);

  // weight: [columns, units]. Returns [rows, units], differentiable in `weight`.
  torch::Tensor Times(const torch::Tensor& weight) const;

 private:
  // Each is {columns, starts, values}.
  std::vector<torch::Tensor> matrix_;
  std::vector<torch::Tensor> transpose_;
};

}  // namespace cogd
