#include "model/training/label_sources/content_sources.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "model/training/label_sources/leaf_cosines.h"

namespace cogd {
namespace {

Features Join(const Features& left, const Features& right) {
  Features joined{.column_count = left.column_count + right.column_count};
  joined.rows.entries.reserve(left.rows.entries.size() + right.rows.entries.size());
  for (int document = 0; document < left.rows.row_count(); ++document) {
    std::vector<Entry> row(left.rows.Row(document).begin(), left.rows.Row(document).end());
    for (const auto& [column, value] : right.rows.Row(document)) {
      row.push_back({left.column_count + column, value});
    }
    SetLength(row, 1);
    joined.rows.AddRow(row);
  }
  return joined;
}

}  // namespace

ContentSources::ContentSources(const Content& content, const Features& embeddings,
                               const ConceptTree& tree, const ContentOptions& options)
    : content_(&content), embeddings_(&embeddings), tree_(&tree), options_(options) {
  IdIndex parents;
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    families_.push_back(parents.Add(tree.concepts()[tree.NodeOfLeaf(leaf)].parent_id));
    siblings_.resize(parents.size());
    siblings_[families_.back()].push_back(leaf);
  }
  const bool has_both = content.text.column_count > 0 && embeddings.column_count > 0;
  if (has_both) joined_ = Join(content.text, embeddings);
  Examples leaves{.target_count = tree.leaf_count()};
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    leaves.Add(content.DocumentOfLeaf(leaf), {{{leaf, 1}}});
  }
  const int count = content.exercises.size();
  const auto add_name = [&](std::shared_ptr<const SparseRows> scores, double weight,
                            double without_labels) {
    const double share = has_both ? options.name_share_when_both : 1;
    names_.push_back({std::move(scores), share * weight});
    weights_without_labels_.push_back(share * without_labels);
  };
  const auto by_text = [&](const auto& predict) {
    Shortlists lists(count);
    predict(content.text, FirstDocuments(count), leaves,
            [&](int exercise, int first, auto scores) { lists.Offer(exercise, first, scores); });
    return std::move(lists).Finish();
  };
  if (content.text.column_count > 0) {
    add_name(by_text(PredictBySimilarity), options.text_cosine, options.cosine_without_labels);
    add_name(by_text(PredictByContainment), options.containment, 0);
  }
  if (embeddings.column_count > 0) {
    add_name(CosinesWithLeaves(embeddings, count, leaves, options.handicap_share),
             options.embedding_cosine, options.cosine_without_labels);
  }
}

const Features& ContentSources::features() const {
  if (joined_.column_count > 0) return joined_;
  return content_->text.column_count > 0 ? content_->text : *embeddings_;
}

std::vector<ConceptSource> ContentSources::Ask(std::span<const Labels> shown,
                                               std::span<const int> exercises) const {
  if (names_.empty()) return {};
  // The families are further targets, after the leaves. Each is the sum of its leaves over the root
  // of their number, so that its noise is alike for all.
  const int leaf_count = tree_->leaf_count();
  Examples examples{.target_count = leaf_count + static_cast<int>(siblings_.size())};
  const auto add_example = [&](int document, std::span<const int> leaves) {
    if (leaves.empty() || features().rows.Row(document).empty()) return;
    std::map<int, float> sums;
    for (const int leaf : leaves) {
      sums[leaf] = 1;
      sums[leaf_count + families_[leaf]] +=
          1 / std::sqrt(static_cast<float>(siblings_[families_[leaf]].size()));
    }
    std::vector<Entry> targets;
    targets.reserve(sums.size());
    for (const auto& [target, value] : sums) targets.push_back({target, value});
    examples.Add(document, targets);
  };
  for (int leaf = 0; leaf < leaf_count; ++leaf)
    add_example(content_->DocumentOfLeaf(leaf), {{leaf}});
  for (int exercise = 0; exercise < std::ssize(shown); ++exercise) {
    add_example(exercise, shown[exercise].given);
  }
  Shortlists by_leaf(content_->exercises.size());
  Shortlists by_family(content_->exercises.size());
  PredictByRidge(features(), exercises, examples, options_.ridge,
                 [&](int exercise, int target, std::span<const float> scores) {
                   for (const float score : scores) {
                     if (target < leaf_count) {
                       by_leaf.Offer(exercise, {target, score});
                     } else if (siblings_.size() > 1 && by_family.Wants(exercise, score)) {
                       for (const int leaf : siblings_[target - leaf_count]) {
                         by_family.Offer(exercise, {leaf, score});
                       }
                     }
                     ++target;
                   }
                 });

  const auto labelled = static_cast<double>(
      std::ranges::count_if(shown, [](const Labels& own) { return !own.given.empty(); }));
  const double learned = labelled / (labelled + options_.half_weight_labels * leaf_count);
  std::vector<ConceptSource> sources = names_;
  for (size_t i = 0; i < sources.size(); ++i) {
    sources[i].default_weight =
        std::lerp(weights_without_labels_[i], names_[i].default_weight, learned);
  }
  const double ratio = joined_.column_count > 0 ? options_.example_ratio_when_both : 1;
  sources.push_back({std::move(by_leaf).Finish(), learned * ratio * options_.examples});
  sources.push_back({std::move(by_family).Finish(), learned * options_.chapter});
  return sources;
}

}  // namespace cogd
