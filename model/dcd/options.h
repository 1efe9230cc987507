#pragma once

#include <cstdint>
#include <vector>

namespace cogd {

struct MarginOptions {
  double margin = 0.7;  // m
  int lead = 1;         // d1
  int slack = 1;        // d2
};

// The weights of eq. 9, at the paper's values for Matmat.
struct LossOptions {
  double labelled_weight = 10;  // α
  double margin_weight = 0.5;   // λ1
  double l2_weight = 0.5;       // λ2
  MarginOptions margin;
  // β for each level of the tree, top first. Empty means 1 on the level above the deepest leaves.
  std::vector<double> total_correlation_weights;
  double relevance_prior = 0.2;  // p of the Bernoulli prior.
  // The paper sums the decoder's loss over a batch of this many answers but averages the KL terms.
  // Our batches are larger, so this keeps the ratio.
  double answers_per_kl = 2048;
};

struct DcdOptions {
  LossOptions loss;
  int hidden_units = 128;
  double learning_rate = 3e-3;
  double temperature = 1;    // Of the Gumbel-softmax.
  int estimator_rows = 100;  // The sample on which eq. 4 and 5 are estimated.
  int max_epochs = 40;
  int patience = 5;  // Epochs without a better validation loss before training stops.
  double validation_share = 0.1;
  int max_students = 30000;  // The exercise encoders have an input for each.
};

enum class Device : uint8_t { kAuto, kCpu, kCuda };

}  // namespace cogd
