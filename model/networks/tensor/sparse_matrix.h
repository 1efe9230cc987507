#pragma once

#include <cstdint>

#include <torch/types.h>

#include "model/course/sparse_rows.h"

namespace cogd {

// A constant sparse matrix on a device, kept together with its transpose so that each product and
// each gradient is a single pass over its entries.
class SparseMatrix {
 public:
  // The entries in compressed rows, for either the matrix or its transpose.
  struct Compressed {
    torch::Tensor starts;
    torch::Tensor columns;
    torch::Tensor values;
  };

  SparseMatrix(const SparseRows& rows, int column_count, const torch::TensorOptions& options);

  // weight: [columns, units]. Returns [rows, units], differentiable in `weight`.
  torch::Tensor Times(const torch::Tensor& weight) const;

  // left[row] · right[column] for each entry, differentiable in both. It never allocates a tensor
  // of [entries, units]. left: [rows, units]; right: [columns, units]. Returns [entries].
  torch::Tensor DotsAtEntries(const torch::Tensor& left, const torch::Tensor& right) const;

  const torch::Tensor& columns() const { return matrix_.columns; }  // [entries]
  const torch::Tensor& values() const { return matrix_.values; }    // [entries]
  int64_t entry_count() const { return values().size(0); }

 private:
  struct Product;
  struct Dots;

  Compressed matrix_;
  Compressed transpose_;
  torch::Tensor rows_;     // The row of each entry.
  torch::Tensor origins_;  // For each entry of the transpose, its place in the matrix.
};

}  // namespace cogd
