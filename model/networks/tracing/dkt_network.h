#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <torch/types.h>

#include "model/course/data_set.h"
#include "model/networks/baselines/parameters.h"
#include "model/networks/tracing/dkt.h"

namespace cogd {

// An LSTM reads a student's answers, and its output h predicts the next one:
//
//   input = u + (2 score - 1) v        logit = w · h + c - b
//
// An exercise's u, v, w and c are each the sum of a part that all exercises share, the mean of its
// concepts' parts and, if it has enough answers, a part of its own. b is its difficulty.
class DktNetwork {
 public:
  // The LSTM's output and cell. Both are [students, units].
  struct State {
    torch::Tensor output;
    torch::Tensor cell;
  };

  struct Reading {
    torch::Tensor logits;   // [steps, students], each from the earlier steps alone.
    torch::Tensor outputs;  // [steps, students, units], each after its step.
    torch::Tensor cell;     // [students, units], after the last step.
  };

  DktNetwork(const DataSet& data, const DktOptions& options, Parameters& parameters);

  // `scores` is [steps, students], and `exercises` is laid out in the same way. Dropout applies
  // while gradients are enabled.
  Reading Read(const State& start, std::span<const int64_t> exercises,
               const torch::Tensor& scores) const;

  // outputs: [exercises.size(), units]. Returns [exercises.size()].
  torch::Tensor Logits(const torch::Tensor& outputs, std::span<const int64_t> exercises) const;
  // On each concept's typical exercise. outputs: [students, units]. Returns [students, concepts].
  torch::Tensor ConceptLogits(const torch::Tensor& outputs) const;

  // Minus the log prior of the exercises' own parameters. Returns a scalar.
  torch::Tensor Penalty() const;

 private:
  struct Codes {
    torch::Tensor u, v, w;  // [exercises, units]
    torch::Tensor offset;   // c - b, as [exercises].
  };

  Codes Encode(std::span<const int64_t> exercises) const;

  DktOptions options_;
  int64_t concept_count_;
  SparseRows parts_;  // For each exercise, its rows of `vectors_` with their weights.
  // [parts, 3 units + 1]: u, v, w and c. The concepts come first, then the shared part.
  torch::Tensor vectors_;
  torch::Tensor difficulties_;  // [exercises]
  std::vector<torch::Tensor> lstm_;
};

}  // namespace cogd
