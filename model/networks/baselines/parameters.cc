#include "model/networks/baselines/parameters.h"

#include <cmath>
#include <utility>

#include <torch/utils.h>

namespace cogd {

Table::Table(torch::Tensor means, torch::Tensor log_deviations)
    : means_(std::move(means)), log_deviations_(std::move(log_deviations)) {}

torch::Tensor Table::Values() const {
  if (!torch::GradMode::is_enabled()) return means_;
  return torch::addcmul(means_, log_deviations_.exp(), torch::randn_like(means_));
}

torch::Tensor Table::Divergence() const {
  // The best prior has the mean and the variance of all the rows' posteriors together.
  const torch::Tensor prior_variance =
      ((means_ - means_.mean(0).detach()).square() + (2 * log_deviations_).exp()).mean(0);
  return prior_variance.log().sum() * (static_cast<double>(means_.size(0)) / 2) -
         log_deviations_.sum();
}

Table Parameters::AddTable(torch::IntArrayRef sizes, double start) {
  constexpr double kStartDeviation = 0.3;
  const torch::Tensor means = AddShared(start + torch::randn(sizes) / 10);
  return tables_.emplace_back(means, AddShared(torch::full(sizes, std::log(kStartDeviation))));
}

torch::Tensor Parameters::AddShared(const torch::Tensor& start) {
  return tensors_.emplace_back(start.to(device_).requires_grad_());
}

torch::Tensor Parameters::Divergence() const {
  torch::Tensor sum = torch::zeros({}, device_);
  for (const Table& table : tables_) sum = sum + table.Divergence();
  return sum;
}

}  // namespace cogd
