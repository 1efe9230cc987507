#include "model/networks/baselines/monotone_network.h"

namespace cogd {

MonotoneNetwork::MonotoneNetwork(int64_t inputs, Parameters& parameters) {
  // Weights of one sign add up, so each layer takes a mean to keep its outputs near unit size. The
  // first need not: an exercise has few concepts, and its other inputs are 0.
  double scale = 4;
  for (const int64_t outputs : {32, 16, 1}) {
    layers_.push_back({parameters.AddShared(torch::randn({inputs, outputs})),
                       parameters.AddShared(torch::randn({outputs}) / 4), scale});
    inputs = outputs;
    scale = 4.0 / static_cast<double>(outputs);
  }
}

torch::Tensor MonotoneNetwork::operator()(const torch::Tensor& labels, const torch::Tensor& gaps,
                                          const torch::Tensor& discrimination) const {
  torch::Tensor input = labels * gaps * discrimination;
  for (const Layer& layer : layers_) {
    if (&layer != layers_.data()) input = 2 * input.sigmoid() - 1;
    input = torch::addmm(layer.bias, input, layer.weight.abs() * layer.scale);
  }
  return input.squeeze(1);
}

}  // namespace cogd
