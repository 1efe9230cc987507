#pragma once

#include <vector>

#include <torch/types.h>

#include "model/networks/tensor/sparse_matrix.h"

namespace cogd {

// Eq. 1: independent Gaussians, for proficiency z_u and for difficulty z_d. [rows, concepts].
struct GaussianCode {
  torch::Tensor mean;
  torch::Tensor log_variance;

  // Splits an encoder's output, which is [rows, 2 concepts], into its two halves.
  static GaussianCode Split(const torch::Tensor& output);

  torch::Tensor Sample() const;
  GaussianCode Rows(const torch::Tensor& rows) const;
  // log q(sample[i, k] | row j), as [i, j, k].
  torch::Tensor PairwiseLogDensity(const torch::Tensor& sample) const;
};

// Eq. 2: independent Bernoullis with means μ = σ(logits), for relevance z_r. [rows, concepts].
struct BernoulliCode {
  torch::Tensor logits;

  torch::Tensor Mean() const { return logits.sigmoid(); }
  // Hard Gumbel-softmax: the value is 0 or 1, but the gradient is that of the soft sample.
  torch::Tensor Sample(double temperature) const;
  BernoulliCode Rows(const torch::Tensor& rows) const;
  // log q(sample[i, k] | row j), as [i, j, k].
  torch::Tensor PairwiseLogDensity(const torch::Tensor& sample) const;
};

// One hidden ReLU layer over sparse rows.
class Perceptron {
 public:
  Perceptron() = default;
  Perceptron(int inputs, int hidden_units, int outputs, torch::Device device);

  torch::Tensor operator()(const SparseMatrix& rows) const;
  std::vector<torch::Tensor> Parameters() const;
  // A copy with the present weights, which further training does not change.
  Perceptron Copy() const;

 private:
  torch::Tensor hidden_weight_;
  torch::Tensor hidden_bias_;
  torch::Tensor output_weight_;
  torch::Tensor output_bias_;
};

// The three encoders. A student is read from their row of X, an exercise from its column.
class Encoders {
 public:
  struct Sizes {
    int students;
    int exercises;
    int concepts;
    int hidden_units;
  };

  Encoders(const Sizes& sizes, torch::Device device);

  GaussianCode Proficiency(const SparseMatrix& student_rows) const;
  GaussianCode Difficulty(const SparseMatrix& exercise_columns) const;
  BernoulliCode Relevance(const SparseMatrix& exercise_columns) const;
  std::vector<torch::Tensor> Parameters(bool with_difficulty) const;
  const Perceptron& student_encoder() const { return proficiency_; }

 private:
  Perceptron proficiency_;
  Perceptron difficulty_;
  Perceptron relevance_;
};

}  // namespace cogd
