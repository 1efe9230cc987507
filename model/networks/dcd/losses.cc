#include "model/networks/dcd/losses.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>
#include <utility>

namespace cogd {
namespace {

// Computes log q(sample i) from log q(sample i | row j), where j is dimension 1.
torch::Tensor LogAggregate(const torch::Tensor& log_density, int64_t population) {
  return log_density.logsumexp(1) - std::log(static_cast<double>(population * log_density.size(1)));
}

torch::Tensor StandardNormalLogDensity(const torch::Tensor& sample) {
  return -0.5 * (sample.square() + std::log(2 * std::numbers::pi));
}

torch::Tensor BernoulliLogDensity(const torch::Tensor& sample, double chance) {
  return sample * std::log(chance) + (1 - sample) * std::log(1 - chance);
}

torch::Tensor GroupMatrix(const ConceptTree& tree, int level) {
  const std::vector<std::vector<int>> groups = tree.GroupsAt(level);
  torch::Tensor matrix = torch::zeros({tree.leaf_count(), std::ssize(groups)});
  auto cells = matrix.accessor<float, 2>();
  for (int group = 0; group < std::ssize(groups); ++group) {
    for (const int leaf : groups[group]) cells[leaf][group] = 1;
  }
  return matrix;
}

}  // namespace

torch::Tensor DecoderLogits(const Latents& latents, const SparseMatrix& answers) {
  // The difficulty's part is the same for all answers to an exercise, so it is summed only once.
  const torch::Tensor threshold = (latents.difficulty * latents.relevance).sum(1);
  return answers.DotsAtEntries(latents.proficiency, latents.relevance) -
         threshold.index_select(0, answers.columns());
}

torch::Tensor DecoderLoss(const Latents& latents, const SparseMatrix& answers) {
  return torch::binary_cross_entropy_with_logits(
      DecoderLogits(latents, answers), (answers.values() + 1) / 2, {}, {}, at::Reduction::Sum);
}

torch::Tensor LabelledLoss(const torch::Tensor& relevance, const torch::Tensor& labels) {
  return (labels - relevance).square().sum(1);
}

torch::Tensor MarginLoss(const torch::Tensor& relevance, const MarginOptions& options) {
  const int64_t first_of_rest = options.lead + options.slack;
  if (first_of_rest >= relevance.size(1)) {
    return torch::zeros({relevance.size(0)}, relevance.options());
  }
  const torch::Tensor ranked = std::get<0>(relevance.topk(first_of_rest + 1, /*dim=*/1));
  const torch::Tensor gaps = ranked.narrow(1, 0, options.lead) - ranked.narrow(1, first_of_rest, 1);
  return (options.margin - gaps).relu().sum(1);
}

torch::Tensor SparsityLoss(const torch::Tensor& relevance, const LossOptions& options) {
  if (options.sparsity == Sparsity::kL2) return relevance.square().sum(1);
  const int64_t spared =
      std::min<int64_t>(options.margin.lead + options.margin.slack, relevance.size(1));
  return relevance.sum(1) - std::get<0>(relevance.topk(spared, /*dim=*/1)).sum(1);
}

torch::Tensor UnlabelledLoss(const torch::Tensor& relevance, const LossOptions& options) {
  return options.margin_weight * MarginLoss(relevance, options.margin) +
         options.sparsity_weight * SparsityLoss(relevance, options);
}

torch::Tensor TotalCorrelation(const torch::Tensor& log_density, const torch::Tensor& groups,
                               int64_t population) {
  const torch::Tensor by_group = log_density.matmul(groups);
  return (LogAggregate(by_group.sum(2), population) - LogAggregate(by_group, population).sum(1))
      .mean();
}

torch::Tensor DimensionWiseKl(const torch::Tensor& log_density, const torch::Tensor& log_prior,
                              int64_t population) {
  return (LogAggregate(log_density, population) - log_prior).sum(1).mean();
}

Objective::Objective(LossOptions options, const ConceptTree& tree, torch::Tensor labels)
    : options_(std::move(options)), labels_(std::move(labels)), is_labelled_(labels_.sum(1) > 0) {
  std::vector<double> weights = options_.total_correlation_weights;
  if (const int levels = tree.depth() - (options_.is_each_leaf_a_group ? 0 : 1);
      weights.empty() && levels > 0) {
    weights.resize(levels);
    weights.back() = 1;
  }
  for (int level = 0; level < std::min<int64_t>(std::ssize(weights), tree.depth()); ++level) {
    if (weights[level] == 0) continue;
    levels_.push_back({weights[level], GroupMatrix(tree, level).to(labels_.options())});
  }
}

torch::Tensor Objective::Disentanglement(const torch::Tensor& log_density,
                                         const torch::Tensor& log_prior, int64_t population) const {
  torch::Tensor loss = DimensionWiseKl(log_density, log_prior, population);
  for (const Level& level : levels_) {
    loss = loss + level.weight * TotalCorrelation(log_density, level.groups, population);
  }
  return loss;
}

torch::Tensor Objective::operator()(const Batch& batch) const {
  const torch::Tensor relevance = batch.relevance.Mean();
  const torch::Tensor alignment =
      torch::where(is_labelled_, options_.labelled_weight * LabelledLoss(relevance, labels_),
                   UnlabelledLoss(relevance, options_));
  const torch::Tensor summed =
      DecoderLoss(batch.sample, batch.answers) + alignment.dot(batch.answer_counts);

  const auto disentangle = [&](const auto& code, const torch::Tensor& sample,
                               const torch::Tensor& rows, const auto& log_prior) {
    const torch::Tensor few = sample.index_select(0, rows);
    return Disentanglement(code.Rows(rows).PairwiseLogDensity(few), log_prior(few), sample.size(0));
  };
  const auto relevance_log_prior = [&](const torch::Tensor& sample) {
    return BernoulliLogDensity(sample, options_.relevance_prior);
  };
  torch::Tensor averaged = disentangle(batch.proficiency, batch.sample.proficiency,
                                       batch.student_rows, StandardNormalLogDensity) +
                           disentangle(batch.relevance, batch.sample.relevance, batch.exercise_rows,
                                       relevance_log_prior);
  if (batch.difficulty.mean.defined()) {
    averaged = averaged + disentangle(batch.difficulty, batch.sample.difficulty,
                                      batch.exercise_rows, StandardNormalLogDensity);
  }
  return summed / batch.answers.entry_count() + averaged / options_.answers_per_kl;
}

}  // namespace cogd
