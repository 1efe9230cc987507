#include "model/networks/tensor/adam.h"

#include <utility>

#include <torch/autograd.h>
#include <torch/utils.h>

namespace cogd {

Adam::Adam(std::vector<torch::Tensor> parameters)
    : parameters_(std::move(parameters)),
      step_counts_(parameters_.size(), torch::zeros({}, parameters_.front().device())) {
  for (const torch::Tensor& parameter : parameters_) {
    means_.push_back(torch::zeros_like(parameter));
    mean_squares_.push_back(torch::zeros_like(parameter));
  }
}

void Adam::Minimise(const torch::Tensor& loss, double learning_rate) {
  std::vector<torch::Tensor> gradients = torch::autograd::grad({loss}, parameters_);
  for (torch::Tensor& gradient : gradients) gradient = gradient.contiguous();
  const torch::NoGradGuard no_gradients;
  step_counts_.front() += 1;  // All the counts share one tensor, so this raises each.
  at::_fused_adam_(parameters_, gradients, means_, mean_squares_, {}, step_counts_, learning_rate,
                   /*beta1=*/0.9, /*beta2=*/0.999, /*weight_decay=*/0, /*eps=*/1e-8,
                   /*amsgrad=*/false, /*maximize=*/false);
}

}  // namespace cogd
