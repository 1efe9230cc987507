#pragma once

#include <cstdint>
#include <vector>

#include <torch/types.h>

#include "model/course/concept_tree.h"
#include "model/networks/dcd/encoders.h"
#include "model/networks/tensor/sparse_matrix.h"
#include "model/recipe/dcd_options.h"

// The terms of DCD's objective, numbered as in Chen et al., NeurIPS 2023.
namespace cogd {

// z_u: [students, concepts]; z_d and z_r: [exercises, concepts].
struct Latents {
  torch::Tensor proficiency;
  torch::Tensor difficulty;
  torch::Tensor relevance;
};

// Eq. 8, inside the sigmoid: Σ_k (z_u - z_d)_k z_r,k.
// answers: rows of X, from -1 for wrong to 1 for right. Returns [answers].
torch::Tensor DecoderLogits(const Latents& latents, const SparseMatrix& answers);

// Eq. 8: the cross-entropy, summed over the answers. Returns a scalar.
torch::Tensor DecoderLoss(const Latents& latents, const SparseMatrix& answers);

// Eq. 6: ‖q - μ‖². Both are [exercises, concepts]. Returns [exercises].
torch::Tensor LabelledLoss(const torch::Tensor& relevance, const torch::Tensor& labels);

// Eq. 7, first term: pushes each of the `lead` largest μ `margin` above all that rank after
// `lead + slack`. Returns [exercises].
torch::Tensor MarginLoss(const torch::Tensor& relevance, const MarginOptions& options);

// Eq. 7, second term: ‖μ‖², or its L1 variant. Returns [exercises].
torch::Tensor SparsityLoss(const torch::Tensor& relevance, const LossOptions& options);

// Eq. 7: λ1 MarginLoss + λ2 SparsityLoss. Returns [exercises].
torch::Tensor UnlabelledLoss(const torch::Tensor& relevance, const LossOptions& options);

// The next two estimate the aggregate posterior q(z) from a few of its `population` rows, by
// β-TCVAE's minibatch weighting. log_density: [i, j, k] = log q(sample[i, k] | row j).

// Eq. 5, and eq. 3 when each concept is its own group: KL(q(z) ‖ Π_groups q(z[group])).
// groups: [concepts, groups], 0 or 1. Returns a scalar.
torch::Tensor TotalCorrelation(const torch::Tensor& log_density, const torch::Tensor& groups,
                               int64_t population);

// Eq. 4: Σ_k KL(q(z_k) ‖ p(z_k)). log_prior: [i, k] = log p(sample[i, k]). Returns a scalar.
torch::Tensor DimensionWiseKl(const torch::Tensor& log_density, const torch::Tensor& log_prior,
                              int64_t population);

// Eq. 9, for one batch.
class Objective {
 public:
  struct Batch {
    GaussianCode proficiency;
    GaussianCode difficulty;  // Its tensors are undefined if the model has no difficulty.
    BernoulliCode relevance;
    Latents sample;
    const SparseMatrix& answers;
    // As in the paper's training, an exercise's alignment counts once for each of its answers.
    torch::Tensor answer_counts;  // [exercises]
    // The rows on which eq. 4 and 5 are estimated.
    torch::Tensor student_rows;
    torch::Tensor exercise_rows;
  };

  // labels: the Q-matrix, [exercises, concepts], with zero rows for unlabelled exercises.
  Objective(LossOptions options, const ConceptTree& tree, torch::Tensor labels);

  // Returns a scalar: the loss per answer.
  torch::Tensor operator()(const Batch& batch) const;

 private:
  struct Level {
    double weight;
    torch::Tensor groups;
  };

  torch::Tensor Disentanglement(const torch::Tensor& log_density, const torch::Tensor& log_prior,
                                int64_t population) const;

  LossOptions options_;
  torch::Tensor labels_;
  torch::Tensor is_labelled_;
  std::vector<Level> levels_;
};

}  // namespace cogd
