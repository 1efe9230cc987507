#include "model/networks/dcd/encoders.h"

#include <cmath>
#include <numbers>

namespace cogd {
namespace {

// The weights are drawn on the CPU, so that a seed gives the same start on every device.
torch::Tensor XavierNormal(int inputs, int outputs, torch::Device device) {
  const double deviation = std::sqrt(2.0 / (inputs + outputs));
  return (torch::randn({inputs, outputs}) * deviation).to(device).requires_grad_();
}

}  // namespace

GaussianCode GaussianCode::Split(const torch::Tensor& output) {
  constexpr double kLogVarianceBound = 12;  // A very long row must not overflow exp().
  const std::vector<torch::Tensor> halves = output.chunk(2, /*dim=*/1);
  return {halves[0], halves[1].clamp(-kLogVarianceBound, kLogVarianceBound)};
}

torch::Tensor GaussianCode::Sample() const {
  return mean + (0.5 * log_variance).exp() * torch::randn(mean.sizes(), mean.options());
}

GaussianCode GaussianCode::Rows(const torch::Tensor& rows) const {
  return {mean.index_select(0, rows), log_variance.index_select(0, rows)};
}

torch::Tensor GaussianCode::PairwiseLogDensity(const torch::Tensor& sample) const {
  const torch::Tensor log_scale = -0.5 * (log_variance + std::log(2 * std::numbers::pi));
  return torch::addcmul(log_scale, (sample.unsqueeze(1) - mean).square(), (-log_variance).exp(),
                        -0.5);
}

torch::Tensor BernoulliCode::Sample(double temperature) const {
  // With two classes, the difference of their Gumbel noises is logistic noise.
  const torch::Tensor noise = torch::rand(logits.sizes(), logits.options()).logit(/*eps=*/1e-7);
  const torch::Tensor soft = ((logits + noise) / temperature).sigmoid();
  return (soft > 0.5).to(soft.dtype()) + (soft - soft.detach());
}

BernoulliCode BernoulliCode::Rows(const torch::Tensor& rows) const {
  return {logits.index_select(0, rows)};
}

torch::Tensor BernoulliCode::PairwiseLogDensity(const torch::Tensor& sample) const {
  return torch::addcmul(torch::log_sigmoid(-logits), sample.unsqueeze(1), logits);
}

Perceptron::Perceptron(int inputs, int hidden_units, int outputs, torch::Device device)
    : hidden_weight_(XavierNormal(inputs, hidden_units, device)),
      hidden_bias_(torch::zeros({hidden_units}, device).requires_grad_()),
      output_weight_(XavierNormal(hidden_units, outputs, device)),
      output_bias_(torch::zeros({outputs}, device).requires_grad_()) {}

torch::Tensor Perceptron::operator()(const SparseMatrix& rows) const {
  return torch::addmm(output_bias_, (rows.Times(hidden_weight_) + hidden_bias_).relu_(),
                      output_weight_);
}

std::vector<torch::Tensor> Perceptron::Parameters() const {
  return {hidden_weight_, hidden_bias_, output_weight_, output_bias_};
}

Perceptron Perceptron::Copy() const {
  Perceptron copy = *this;
  for (torch::Tensor* each :
       {&copy.hidden_weight_, &copy.hidden_bias_, &copy.output_weight_, &copy.output_bias_}) {
    *each = each->detach().clone();
  }
  return copy;
}

Encoders::Encoders(const Sizes& sizes, torch::Device device)
    : proficiency_(sizes.exercises, sizes.hidden_units, 2 * sizes.concepts, device),
      difficulty_(sizes.students, sizes.hidden_units, 2 * sizes.concepts, device),
      relevance_(sizes.students, sizes.hidden_units, sizes.concepts, device) {}

GaussianCode Encoders::Proficiency(const SparseMatrix& student_rows) const {
  return GaussianCode::Split(proficiency_(student_rows));
}

GaussianCode Encoders::Difficulty(const SparseMatrix& exercise_columns) const {
  return GaussianCode::Split(difficulty_(exercise_columns));
}

BernoulliCode Encoders::Relevance(const SparseMatrix& exercise_columns) const {
  return {relevance_(exercise_columns)};
}

std::vector<torch::Tensor> Encoders::Parameters(bool with_difficulty) const {
  std::vector<torch::Tensor> all;
  for (const Perceptron* encoder : {&proficiency_, &difficulty_, &relevance_}) {
    if (encoder == &difficulty_ && !with_difficulty) continue;
    for (const torch::Tensor& value : encoder->Parameters()) all.push_back(value);
  }
  return all;
}

}  // namespace cogd
