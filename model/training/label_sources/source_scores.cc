#include "model/training/label_sources/source_scores.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <ranges>

#include "model/labelling/label_folds.h"

namespace cogd {
namespace {

// `members` has a leaf for each row, and `rows` has, by leaf, one more than its own row or else 0.
Eigen::MatrixXf ScoresOf(std::span<const ConceptSource> sources, int exercise,
                         std::span<const int> members, std::span<const int> rows) {
  Eigen::MatrixXf scores = Eigen::MatrixXf::Zero(std::ssize(members), std::ssize(sources));
  for (int column = 0; column < scores.cols(); ++column) {
    const ConceptSource& source = sources[column];
    if (exercise >= source.scores->row_count()) continue;
    for (int row = 0; !source.base.empty() && row < scores.rows(); ++row) {
      scores(row, column) = source.base[members[row]];
    }
    for (const auto& [leaf, score] : source.scores->Row(exercise)) {
      if (rows[leaf] != 0) scores(rows[leaf] - 1, column) += score;
    }
  }
  return scores;
}

}  // namespace

Eigen::VectorXf ScoreTable::Chances(const Eigen::VectorXf& weights) const {
  // Arithmetic on the denormal numbers below this bound is very slow.
  constexpr float kMinLogit = -30;
  const Eigen::ArrayXf logits = scores * weights;
  const Eigen::VectorXf powers = counts.array() * (logits - logits.maxCoeff()).max(kMinLogit).exp();
  return powers / powers.sum();
}

SourceScores::SourceScores(const Content& content, std::span<const Labels> shown, int leaf_count,
                           double frequency_weight)
    : content_(&content),
      label_counts_(CountLabels(shown, leaf_count)),
      // Laplace's rule.
      missed_chance_(1.0 / std::accumulate(label_counts_.begin(), label_counts_.end(), leaf_count)),
      groups_(leaf_count) {
  constexpr int kCommonest = 5;
  commonest_.resize(std::min(kCommonest, leaf_count));
  std::ranges::partial_sort_copy(std::views::iota(0, leaf_count), commonest_, [&](int a, int b) {
    return std::pair(label_counts_[a], b) > std::pair(label_counts_[b], a);
  });
  const auto no_lists = std::make_shared<SparseRows>();
  no_lists->starts.resize(content.exercises.size() + 1);
  ConceptSource frequency{no_lists, frequency_weight};
  for (const int count : label_counts_)
    frequency.base.push_back(std::log1p(static_cast<float>(count)));
  Add(std::move(frequency));
}

void SourceScores::Add(ConceptSource source) {
  if (!sources_.emplace_back(std::move(source)).base.empty()) Regroup();
}

// Splits the groups by the last source's base.
void SourceScores::Regroup() {
  std::map<std::tuple<int, float, bool>, int> places;
  alike_.clear();
  for (int leaf = 0; leaf < leaf_count(); ++leaf) {
    const bool is_described = content_->Describes(content_->DocumentOfLeaf(leaf));
    const auto [place, is_new] = places.try_emplace(
        {groups_[leaf], sources_.back().base[leaf], is_described}, static_cast<int>(alike_.size()));
    if (is_new) alike_.push_back({leaf, 0, label_counts_[leaf] > 0, is_described});
    groups_[leaf] = place->second;
    ++alike_[place->second].size;
  }
}

void SourceScores::KeepOnly(std::span<const int> exercises) {
  std::vector<bool> is_kept(content_->exercises.size());
  for (const int exercise : exercises) is_kept[exercise] = true;
  for (ConceptSource& source : sources_) {
    const auto kept = std::make_shared<SparseRows>();
    for (int exercise = 0; exercise < source.scores->row_count(); ++exercise) {
      kept->AddRow(is_kept[exercise] ? source.scores->Row(exercise) : std::span<const Entry>());
    }
    source.scores = kept;
  }
}

Eigen::VectorXd SourceScores::DefaultWeights() const {
  Eigen::VectorXd weights(sources_.size());
  std::ranges::transform(sources_, weights.begin(), &ConceptSource::default_weight);
  return weights;
}

ScoreTable SourceScores::Scores(int exercise, std::span<const int> also_listed) const {
  // By leaf: one more than its row, or 0. It is left at zero.
  thread_local std::vector<int> rows;
  rows.resize(std::max(rows.size(), groups_.size()));
  const bool is_described = content_->Describes(exercise);
  std::vector<int> unlisted(alike_.size());
  std::ranges::transform(alike_, unlisted.begin(), [&](const Group& group) {
    return group.is_labelled || (is_described && group.is_described) ? group.size : 0;
  });
  ScoreTable table;
  const auto list = [&](int leaf) {
    if (rows[leaf] != 0 || unlisted[groups_[leaf]] == 0) return;
    --unlisted[groups_[leaf]];
    table.leaves.push_back(leaf);
    rows[leaf] = static_cast<int>(table.leaves.size());
  };
  for (const int leaf : commonest_) list(leaf);
  for (const int leaf : also_listed) list(leaf);
  for (const ConceptSource& source : sources_) {
    if (exercise >= source.scores->row_count()) continue;
    for (const Entry& entry : source.scores->Row(exercise)) list(entry.column);
  }

  std::vector<int> members = table.leaves;
  std::vector<float> counts(members.size(), 1);
  for (size_t group = 0; group < alike_.size(); ++group) {
    if (unlisted[group] == 0) continue;
    members.push_back(alike_[group].member);
    counts.push_back(static_cast<float>(unlisted[group]));
  }
  table.counts = Eigen::VectorXf::Map(counts.data(), std::ssize(counts));
  table.scores = ScoresOf(sources_, exercise, members, rows);
  for (const int leaf : table.leaves) rows[leaf] = 0;
  return table;
}

std::vector<ConceptWeight> SourceScores::Probabilities(int exercise,
                                                       const Eigen::VectorXd& weights) const {
  const ScoreTable table = Scores(exercise);
  std::vector<ConceptWeight> listed(table.leaves.size());
  if (listed.empty()) return listed;
  const Eigen::VectorXf chances = table.Chances(weights.cast<float>());
  const double on_candidates = 1 - missed_chance_ * (leaf_count() - double{table.counts.sum()});
  for (int row = 0; row < std::ssize(listed); ++row) {
    listed[row] = {table.leaves[row], on_candidates * chances(row)};
  }
  return listed;
}

}  // namespace cogd
