#pragma once

#include <vector>

#include <torch/types.h>

namespace cogd {

// Adam on LibTorch's fused kernel, which the optimisers of its C++ interface do not use. The kernel
// makes one pass over a parameter where they make eight.
class Adam {
 public:
  explicit Adam(std::vector<torch::Tensor> parameters);

  // Takes one step down the gradient of `loss`, which is a scalar.
  void Minimise(const torch::Tensor& loss, double learning_rate);

 private:
  std::vector<torch::Tensor> parameters_;
  std::vector<torch::Tensor> means_;
  std::vector<torch::Tensor> mean_squares_;
  std::vector<torch::Tensor> step_counts_;
};

}  // namespace cogd
