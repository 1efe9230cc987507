#pragma once

#include <cstdint>
#include <vector>

namespace cogd {

struct MarginOptions {
  double margin = 0.7;  // m
  int lead = 1;         // d1
  int slack = 1;        // d2
};

// kL2 is eq. 7's ‖μ‖². kL1, which the paper tried first, sums the μ that rank after d1 + d2.
enum class Sparsity : uint8_t { kL2, kL1 };

// The weights of eq. 9, at the paper's values for Matmat.
struct LossOptions {
  double labelled_weight = 10;   // α
  double margin_weight = 0.5;    // λ1
  double sparsity_weight = 0.5;  // λ2
  Sparsity sparsity = Sparsity::kL2;
  MarginOptions margin;
  // β for each level of the tree, top first. Empty means 1 on the level above the deepest leaves,
  // or with `is_each_leaf_a_group` on their own.
  std::vector<double> total_correlation_weights;
  bool is_each_leaf_a_group = false;
  double relevance_prior = 0.2;  // p of the Bernoulli prior.
  // The paper sums the decoder's loss over a batch of this many answers but averages the KL terms.
  // Our batches are larger, so this keeps the ratio.
  double answers_per_kl = 2048;
};

// The defaults are for DCD as the first stage of cogd's model.
struct DcdOptions {
  LossOptions loss;
  bool has_difficulty = true;
  int hidden_units = 64;
  double learning_rate = 6e-3;
  double temperature = 1;    // Of the Gumbel-softmax.
  int estimator_rows = 100;  // The sample on which eq. 4 and 5 are estimated.
  int steps_per_epoch = 4;
  int max_epochs = 20;
  int patience = 5;  // Epochs without a better validation loss before training stops.
  double validation_share = 0.1;
  int max_students = 30000;  // The exercise encoders have an input for each.

  // For DCD as a model of its own.
  static DcdOptions Published() {
    return {.hidden_units = 768,
            .learning_rate = 5e-4,
            .steps_per_epoch = 8,
            .max_epochs = 200,
            .patience = 15,
            .validation_share = 0.05};
  }
};

}  // namespace cogd
