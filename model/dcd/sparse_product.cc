#include "model/dcd/sparse_product.h"

#include <tuple>

#include <torch/autograd.h>

namespace cogd {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

variable_list ToTensors(const SparseRows& rows, torch::Device device) {
  std::vector<int64_t> columns;
  std::vector<float> values;
  for (const Entry& entry : rows.entries) {
    columns.push_back(entry.column);
    values.push_back(entry.value);
  }
  return {torch::tensor(columns, torch::kInt64).to(device),
          torch::tensor(rows.starts, torch::kInt64).to(device), torch::tensor(values).to(device)};
}

torch::Tensor Multiply(const variable_list& sparse, const torch::Tensor& dense) {
  constexpr int64_t kSum = 0;
  // Detached, so that embedding_bag prepares nothing for a backward pass of its own.
  return std::get<0>(torch::embedding_bag(dense.detach().contiguous(), sparse[0], sparse[1],
                                          /*scale_grad_by_freq=*/false, kSum, /*sparse=*/false,
                                          sparse[2], /*include_last_offset=*/true));
}

struct SparseProduct : torch::autograd::Function<SparseProduct> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& weight,
                               const variable_list* matrix, const variable_list* transpose) {
    context->save_for_backward(*transpose);
    return Multiply(*matrix, weight);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {Multiply(context->get_saved_variables(), gradients[0]), {}, {}};
  }
};

}  // namespace

SparseInput::SparseInput(const SparseRows& rows, int column_count, torch::Device device)
    : matrix_(ToTensors(rows, device)),
      transpose_(ToTensors(rows.Transposed(column_count), device)) {}

torch::Tensor SparseInput::Times(const torch::Tensor& weight) const {
  return SparseProduct::apply(weight, &matrix_, &transpose_);
}

}  // namespace cogd
