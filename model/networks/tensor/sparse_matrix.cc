#include "model/networks/tensor/sparse_matrix.h"

#include <tuple>
#include <vector>

#include <torch/autograd.h>

namespace cogd {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr int64_t kSum = 0;  // A mode of embedding_bag.

torch::Tensor Indices(const std::vector<int64_t>& indices, torch::Device device) {
  return torch::tensor(indices, torch::kInt64).to(device);
}

SparseMatrix::Compressed Compress(const SparseRows& rows, const torch::TensorOptions& options) {
  std::vector<int64_t> columns;
  std::vector<float> values;
  for (const Entry& entry : rows.entries) {
    columns.push_back(entry.column);
    values.push_back(entry.value);
  }
  return {Indices(rows.starts, options.device()), Indices(columns, options.device()),
          torch::tensor(values).to(options)};
}

// embedding_bag is the fastest sparse product that LibTorch has.
torch::Tensor Multiply(const SparseMatrix::Compressed& sparse, const torch::Tensor& dense) {
  return std::get<0>(at::_embedding_bag_forward_only(
      dense.contiguous(), sparse.columns, sparse.starts, /*scale_grad_by_freq=*/false, kSum,
      /*sparse=*/false, sparse.values.contiguous(), /*include_last_offset=*/true));
}

}  // namespace

struct SparseMatrix::Product : torch::autograd::Function<Product> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& weight,
                               const SparseMatrix* sparse) {
    const auto& [starts, columns, values] = sparse->transpose_;
    context->save_for_backward({starts, columns, values});
    return Multiply(sparse->matrix_, weight);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    return {Multiply({saved[0], saved[1], saved[2]}, gradients[0]), {}};
  }
};

struct SparseMatrix::Dots : torch::autograd::Function<Dots> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& left,
                               const torch::Tensor& right, const SparseMatrix* sparse) {
    const Compressed& matrix = sparse->matrix_;
    context->save_for_backward({left, right, matrix.starts, matrix.columns,
                                sparse->transpose_.starts, sparse->transpose_.columns,
                                sparse->origins_});
    // These dot products are the gradient of a sparse product with respect to its entries.
    return at::_embedding_bag_per_sample_weights_backward(
        left.contiguous(), right.contiguous(), matrix.columns, matrix.starts, sparse->rows_, kSum);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    return {Multiply({saved[2], saved[3], gradients[0]}, saved[1]),
            Multiply({saved[4], saved[5], gradients[0].index_select(0, saved[6])}, saved[0]),
            {}};
  }
};

SparseMatrix::SparseMatrix(const SparseRows& rows, int column_count,
                           const torch::TensorOptions& options)
    : matrix_(Compress(rows, options)) {
  const SparseRows transposed = rows.Transposed(column_count);
  transpose_ = Compress(transposed, options);
  std::vector<int64_t> next = transposed.starts;
  std::vector<int64_t> entry_rows(rows.entries.size());
  std::vector<int64_t> origins(rows.entries.size());
  for (int row = 0; row < rows.row_count(); ++row) {
    for (int64_t place = rows.starts[row]; place < rows.starts[row + 1]; ++place) {
      entry_rows[place] = row;
      origins[next[rows.entries[place].column]++] = place;
    }
  }
  rows_ = Indices(entry_rows, options.device());
  origins_ = Indices(origins, options.device());
}

torch::Tensor SparseMatrix::Times(const torch::Tensor& weight) const {
  return Product::apply(weight, this);
}

torch::Tensor SparseMatrix::DotsAtEntries(const torch::Tensor& left,
                                          const torch::Tensor& right) const {
  return Dots::apply(left, right, this);
}

}  // namespace cogd
