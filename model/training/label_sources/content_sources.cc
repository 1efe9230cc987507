#include "model/training/label_sources/content_sources.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <string_view>
#include <utility>

namespace cogd {
namespace {

Examples LeafExamples(const Content& content, const Features& features, int leaf_count) {
  Examples examples{.target_count = leaf_count};
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    const int document = content.DocumentOfLeaf(leaf);
    if (!features.rows.Row(document).empty()) examples.Add(document, {{{leaf, 1}}});
  }
  return examples;
}

void AddLabelled(const Features& features, std::span<const Labels> labels, Examples& examples) {
  for (int exercise = 0; exercise < std::ssize(labels); ++exercise) {
    std::vector<Entry> targets;
    for (const int leaf : labels[exercise].given) targets.push_back({leaf, 1});
    if (!targets.empty() && !features.rows.Row(exercise).empty()) examples.Add(exercise, targets);
  }
}

// The sum is divided by the root of its length, so that its noise is alike for all chapters.
void PoolOverSiblings(const ConceptTree& tree, ConceptScores& scores) {
  std::map<std::string_view, std::vector<int>> by_parent;
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    by_parent[tree.concepts()[tree.NodeOfLeaf(leaf)].parent_id].push_back(leaf);
  }
#pragma omp parallel for
  for (int exercise = 0; exercise < scores.rows(); ++exercise) {
    for (const std::vector<int>& siblings : std::views::values(by_parent)) {
      float sum = 0;
      for (const int leaf : siblings) sum += scores(exercise, leaf);
      sum /= std::sqrt(static_cast<float>(siblings.size()));
      for (const int leaf : siblings) scores(exercise, leaf) = sum;
    }
  }
}

}  // namespace

std::vector<ConceptSource> ContentSources(const Content& content, const ConceptTree& tree,
                                          std::span<const Labels> labels,
                                          const ContentOptions& options) {
  std::vector<ConceptSource> sources;
  const int count = content.exercises.size();
  const bool has_both = content.text.column_count > 0 && content.embeddings.column_count > 0;
  const double share = has_both ? options.share_when_both : 1;
  const auto labelled = static_cast<double>(
      std::ranges::count_if(labels, [](const Labels& own) { return !own.given.empty(); }));
  const double learned = labelled / (labelled + options.half_weight_labels * tree.leaf_count());
  for (const auto& [features, weights] :
       {std::pair(&content.text, options.text), {&content.embeddings, options.embeddings}}) {
    if (features->column_count == 0) continue;
    Examples examples = LeafExamples(content, *features, tree.leaf_count());
    sources.push_back({Shortlist(PredictBySimilarity(*features, count, examples)),
                       share * (weights.name + (1 - learned) * weights.examples)});
    AddLabelled(*features, labels, examples);
    ConceptScores scores = PredictByRidge(*features, count, examples, options.ridge);
    sources.push_back({Shortlist(scores), share * learned * weights.examples});
    PoolOverSiblings(tree, scores);
    sources.push_back({Shortlist(scores), share * learned * weights.chapter});
  }
  return sources;
}

}  // namespace cogd
