#include "model/training/label_sources/opinions.h"

#include <cmath>
#include <numeric>

#include "model/training/label_sources/label_folds.h"

namespace cogd {

Opinions::Opinions(const Content& content, std::span<const Labels> shown, int leaf_count,
                   double frequency_weight)
    : content_(&content), frequency_(leaf_count), frequency_weight_(frequency_weight) {
  const std::vector<int> counts = CountLabels(shown, leaf_count);
  // Laplace's rule.
  missed_chance_ = 1.0 / std::accumulate(counts.begin(), counts.end(), leaf_count);
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    frequency_(leaf) = std::log1p(static_cast<float>(counts[leaf]));
    if (counts[leaf] > 0) labelled_leaves_.push_back(leaf);
    if (counts[leaf] > 0 || content.Describes(content.DocumentOfLeaf(leaf))) {
      labelled_or_described_leaves_.push_back(leaf);
    }
  }
}

void Opinions::KeepOnly(std::span<const int> exercises) {
  std::vector<bool> is_kept(content_->exercises.size());
  for (const int exercise : exercises) is_kept[exercise] = true;
  for (ConceptSource& source : sources_) {
    SparseRows kept;
    for (int exercise = 0; exercise < source.scores.row_count(); ++exercise) {
      kept.AddRow(is_kept[exercise] ? source.scores.Row(exercise) : std::span<const Entry>());
    }
    source.scores = std::move(kept);
  }
}

Eigen::VectorXd Opinions::DefaultWeights() const {
  Eigen::VectorXd weights(1 + sources_.size());
  weights(0) = frequency_weight_;
  for (int source = 1; source < weights.size(); ++source) {
    weights(source) = sources_[source - 1].default_weight;
  }
  return weights;
}

const std::vector<int>& Opinions::Candidates(int exercise) const {
  return content_->Describes(exercise) ? labelled_or_described_leaves_ : labelled_leaves_;
}

Eigen::MatrixXf Opinions::Scores(int exercise) const {
  Eigen::MatrixXf scores = Eigen::MatrixXf::Zero(frequency_.size(), 1 + std::ssize(sources_));
  scores.col(0) = frequency_;
  for (int source = 1; source < scores.cols(); ++source) {
    const SparseRows& own = sources_[source - 1].scores;
    if (exercise >= own.row_count()) continue;
    for (const auto& [leaf, score] : own.Row(exercise)) scores(leaf, source) = score;
  }
  const std::vector<int>& candidates = Candidates(exercise);
  if (std::ssize(candidates) == scores.rows()) return scores;
  return scores(candidates, Eigen::seqN(0, scores.cols()));
}

Eigen::VectorXd Opinions::Probabilities(int exercise, const Eigen::VectorXd& weights) const {
  Eigen::VectorXd chances = Eigen::VectorXd::Constant(frequency_.size(), missed_chance_);
  const std::vector<int>& candidates = Candidates(exercise);
  if (candidates.empty()) return chances;
  const auto others = static_cast<double>(chances.size() - std::ssize(candidates));
  chances(candidates) = (1 - missed_chance_ * others) *
                        Softmax(Scores(exercise) * weights.cast<float>()).cast<double>();
  return chances;
}

Eigen::VectorXf Softmax(const Eigen::VectorXf& logits) {
  // Arithmetic on the denormal numbers below this bound is very slow.
  constexpr float kMinLogit = -30;
  const Eigen::VectorXf powers = (logits.array() - logits.maxCoeff()).max(kMinLogit).exp();
  return powers / powers.sum();
}

}  // namespace cogd
