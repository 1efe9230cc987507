#pragma once

#include <vector>

#include <torch/types.h>

namespace cogd {

// Numbers for each student, exercise or concept: [rows] or [rows, columns]. A row may rest on a few
// answers, where a point estimate would overfit. So each number has a Gaussian posterior, and each
// column a Gaussian prior that is fitted to its rows, which leaves no strength to be tuned.
class Table {
 public:
  Table(torch::Tensor means, torch::Tensor log_deviations);

  // Draws from the posterior in training, and returns its means when gradients are off.
  torch::Tensor Values() const;
  torch::Tensor Rows(const torch::Tensor& rows) const { return Values().index_select(0, rows); }

  // KL(posterior ‖ prior). Returns a scalar.
  torch::Tensor Divergence() const;

 private:
  torch::Tensor means_;
  torch::Tensor log_deviations_;
};

// Makes a baseline's parameters, and remembers them for training.
class Parameters {
 public:
  explicit Parameters(torch::Device device) : device_(device) {}

  Table AddTable(torch::IntArrayRef sizes, double start = 0);
  // A point estimate, for what all answers share.
  torch::Tensor AddShared(const torch::Tensor& start);

  const std::vector<torch::Tensor>& tensors() const { return tensors_; }
  // The sum of all the tables' divergences. Returns a scalar.
  torch::Tensor Divergence() const;

 private:
  torch::Device device_;
  std::vector<torch::Tensor> tensors_;
  std::vector<Table> tables_;
};

}  // namespace cogd
