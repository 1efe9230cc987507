#pragma once

#include <vector>

#include <torch/types.h>

#include "model/networks/baselines/parameters.h"

namespace cogd {

// The interaction function of NCDM and KaNCD: two hidden layers, whose weights are not negative so
// that more proficiency never lowers a prediction.
class MonotoneNetwork {
 public:
  MonotoneNetwork(int64_t inputs, Parameters& parameters);

  // labels and gaps (proficiency - difficulty): [answers, inputs]. discrimination: [answers, 1], 0
  // to 1. Returns logits, [answers].
  torch::Tensor operator()(const torch::Tensor& labels, const torch::Tensor& gaps,
                           const torch::Tensor& discrimination) const;

 private:
  struct Layer {
    torch::Tensor weight;
    torch::Tensor bias;
    double scale;
  };

  std::vector<Layer> layers_;
};

}  // namespace cogd
