#include "model/parameters/relevance.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <utility>

namespace cogd {
namespace {

constexpr size_t kInferredConcepts = 5;
// Every weight widens the subspace of each student who answers, so small ones are not worth it.
constexpr size_t kMaxRelevantConcepts = 3;
constexpr double kMinWeight = 0.1;

}  // namespace

std::vector<ConceptWeight> LikeliestConcepts(std::vector<ConceptWeight> listed, int leaf_count,
                                             std::span<const int> ruled_out) {
  // If all that was likely is ruled out, the rest become equally likely rather than 0 / 0.
  constexpr double kTiny = std::numeric_limits<double>::epsilon();
  std::vector<bool> is_taken(leaf_count);
  double left_over = 1;
  for (ConceptWeight& part : listed) {
    left_over -= part.weight;
    part.weight += kTiny;
    is_taken[part.dimension] = true;
  }
  int unlisted = leaf_count - static_cast<int>(listed.size());
  const double each = std::max(left_over, 0.0) / std::max(unlisted, 1) + kTiny;
  for (const int leaf : ruled_out) {
    if (!is_taken[leaf]) --unlisted;
    is_taken[leaf] = true;
  }
  std::erase_if(listed, [&](const ConceptWeight& part) {
    return std::ranges::binary_search(ruled_out, part.dimension);
  });
  double total = each * unlisted;
  for (const ConceptWeight& part : listed) total += part.weight;
  const size_t enough = listed.size() + std::min<size_t>(kInferredConcepts, unlisted);
  for (int leaf = 0; listed.size() < enough; ++leaf) {
    if (!is_taken[leaf]) listed.push_back({leaf, each});
  }

  std::vector<ConceptWeight> likeliest(std::min(kInferredConcepts, listed.size()));
  std::ranges::partial_sort_copy(
      listed, likeliest, [](const ConceptWeight& a, const ConceptWeight& b) {
        return a.weight != b.weight ? a.weight > b.weight : a.dimension < b.dimension;
      });
  for (ConceptWeight& part : likeliest) part.weight /= total;
  return likeliest;
}

std::vector<ConceptWeight> LikeliestConcepts(const Eigen::VectorXd& odds,
                                             std::span<const int> ruled_out) {
  const double total = odds.sum() + std::numeric_limits<double>::min();
  std::vector<ConceptWeight> all(odds.size());
  for (int leaf = 0; leaf < odds.size(); ++leaf) all[leaf] = {leaf, odds(leaf) / total};
  return LikeliestConcepts(std::move(all), static_cast<int>(odds.size()), ruled_out);
}

Relevance RelevanceOf(const Labels& labels, std::span<const ConceptWeight> inferred,
                      int leaf_count) {
  if (!labels.given.empty()) return EvenRelevance(labels.given);

  // The general ability is like an even mix of the leaves, and so already has each one's share by
  // chance. Picking among near equals would also let an exercise's few answers choose a concept
  // that explains them, and the fit would then believe that explanation.
  const double chance = 1.0 / std::max(leaf_count, 2);
  Relevance relevance;
  double explained = 0;
  for (const auto& [leaf, probability] : inferred) {
    const double weight = (probability - chance) / (1 - chance);
    if (weight < kMinWeight || relevance.size() == kMaxRelevantConcepts) break;
    relevance.push_back({leaf, weight});
    explained += weight;
  }
  if (1 - explained >= kMinWeight) {
    relevance.push_back({leaf_count, 1 - explained});
  } else {
    for (ConceptWeight& part : relevance) part.weight /= explained;
  }
  return relevance;
}

}  // namespace cogd
