#include "model/networks/tracing/dkt_network.h"

#include <cmath>

#include <torch/utils.h>

namespace cogd {
namespace {

// A difficulty gets a gradient in few steps, so it is stored in larger units to move faster.
constexpr double kDifficultyUnit = 4;
constexpr double kSignatureDeviation = 0.4;
constexpr double kForgetGateBias = 3;

}  // namespace

DktNetwork::DktNetwork(const DataSet& data, const DktOptions& options, Parameters& parameters)
    : options_(options), concept_count_(data.tree.leaf_count()) {
  std::vector<int> answers(data.labels.size());
  for (const std::vector<NumberedResponse>& history : data.responses) {
    for (const NumberedResponse& response : history) ++answers[response.exercise];
  }
  const int shared = data.tree.leaf_count();
  int part_count = shared + 1;
  for (size_t exercise = 0; exercise < answers.size(); ++exercise) {
    const std::vector<int>& leaves = data.labels[exercise].given;
    std::vector<Entry> row = {{shared, 1}};
    for (const int leaf : leaves) row.push_back({leaf, 1 / static_cast<float>(leaves.size())});
    if (answers[exercise] >= options.min_answers_for_vectors) row.push_back({part_count++, 1});
    parts_.AddRow(row);
  }

  const int64_t units = options.hidden_units;
  const torch::Tensor start = torch::randn({part_count, 3 * units + 1}) / 10;
  const torch::Tensor own = start.slice(0, shared + 1).zero_();
  // An exercise's w starts along its u, and its u goes straight into a cell that forgets slowly. So
  // the network can tell from the start that an exercise is a repeat, which it hardly learns alone.
  const torch::Tensor signatures = torch::randn({own.size(0), units}) * kSignatureDeviation;
  own.slice(1, 0, units).copy_(signatures);
  own.slice(1, 2 * units, 3 * units).copy_(signatures / 2);
  vectors_ = parameters.AddShared(start);
  difficulties_ = parameters.AddShared(torch::zeros({std::ssize(answers)}));

  const auto uniform = [&](torch::IntArrayRef sizes) {
    return (2 * torch::rand(sizes) - 1) / std::sqrt(units);
  };
  // The input's weights, the output's weights, and a bias for each. LibTorch stacks the gates in
  // the order input, forget, cell, output.
  lstm_ = {uniform({4 * units, units}), uniform({4 * units, units}), uniform({4 * units}),
           uniform({4 * units})};
  lstm_[0].slice(0, 2 * units, 3 * units).add_(torch::eye(units));
  lstm_[2].slice(0, units, 2 * units).add_(kForgetGateBias);
  for (torch::Tensor& each : lstm_) each = parameters.AddShared(each);
}

DktNetwork::Codes DktNetwork::Encode(std::span<const int64_t> exercises) const {
  std::vector<int64_t> starts;
  std::vector<int64_t> rows;
  std::vector<float> weights;
  for (const int64_t exercise : exercises) {
    starts.push_back(std::ssize(rows));
    for (const auto& [row, weight] : parts_.Row(static_cast<int>(exercise))) {
      rows.push_back(row);
      weights.push_back(weight);
    }
  }
  const auto on_device = [&](torch::IntArrayRef values) {
    return torch::tensor(values, torch::kInt64).to(vectors_.device());
  };
  const torch::Tensor sums = std::get<0>(torch::embedding_bag(
      vectors_, on_device(rows), on_device(starts), /*scale_grad_by_freq=*/false, /*mode=*/0,
      /*sparse=*/false, torch::tensor(weights).to(vectors_.device())));
  const std::vector<torch::Tensor> pieces = sums.split(options_.hidden_units, 1);
  const torch::Tensor difficulties =
      difficulties_.index_select(0, on_device({exercises.data(), exercises.size()}));
  return {pieces[0], pieces[1], pieces[2], pieces[3].squeeze(1) - kDifficultyUnit * difficulties};
}

DktNetwork::Reading DktNetwork::Read(const State& start, std::span<const int64_t> exercises,
                                     const torch::Tensor& scores) const {
  const bool is_training = torch::GradMode::is_enabled();
  const Codes codes = Encode(exercises);
  const torch::Tensor inputs = torch::addcmul(codes.u, 2 * scores.view({-1, 1}) - 1, codes.v);
  const torch::Tensor first = start.output.unsqueeze(0);
  const auto [outputs, last_output, cell] =
      torch::lstm(inputs.view({scores.size(0), scores.size(1), -1}),
                  {first, start.cell.unsqueeze(0)}, lstm_, /*has_biases=*/true, /*num_layers=*/1,
                  /*dropout=*/0, is_training, /*bidirectional=*/false, /*batch_first=*/false);
  const torch::Tensor before = torch::cat({first, outputs.slice(0, 0, -1)}).flatten(0, 1);
  const torch::Tensor logits =
      (torch::dropout(before, options_.dropout, is_training) * codes.w).sum(1) + codes.offset;
  return {logits.view_as(scores), outputs, cell.squeeze(0)};
}

torch::Tensor DktNetwork::Logits(const torch::Tensor& outputs,
                                 std::span<const int64_t> exercises) const {
  const Codes codes = Encode(exercises);
  return (outputs * codes.w).sum(1) + codes.offset;
}

torch::Tensor DktNetwork::ConceptLogits(const torch::Tensor& outputs) const {
  const std::vector<torch::Tensor> pieces =
      (vectors_.slice(0, 0, concept_count_) + vectors_[concept_count_])
          .split(options_.hidden_units, 1);
  return outputs.matmul(pieces[2].t()) + pieces[3].t();
}

torch::Tensor DktNetwork::Penalty() const {
  return vectors_.slice(0, concept_count_ + 1).square().sum() / (2 * options_.vector_variance) +
         (kDifficultyUnit * difficulties_).square().sum() / (2 * options_.difficulty_variance);
}

}  // namespace cogd
