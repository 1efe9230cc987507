#include "model/parameters/relevance.h"

#include <algorithm>
#include <cstddef>
#include <limits>

namespace cogd {
namespace {

constexpr size_t kInferredConcepts = 5;
// Every weight widens the subspace of each student who answers, so small ones are not worth it.
constexpr size_t kMaxRelevantConcepts = 3;
constexpr double kMinWeight = 0.1;

}  // namespace

std::vector<ConceptWeight> LikeliestConcepts(Eigen::VectorXd probabilities,
                                             std::span<const int> ruled_out) {
  // If all that was likely is ruled out, the rest become equally likely rather than 0 / 0.
  probabilities.array() += std::numeric_limits<double>::epsilon();
  for (const int leaf : ruled_out) probabilities(leaf) = 0;
  const double total = probabilities.sum();

  std::vector<ConceptWeight> all;
  for (int leaf = 0; leaf < probabilities.size(); ++leaf) {
    if (probabilities(leaf) > 0) all.push_back({leaf, probabilities(leaf) / total});
  }
  std::vector<ConceptWeight> likeliest(std::min(kInferredConcepts, all.size()));
  std::ranges::partial_sort_copy(
      all, likeliest, [](const ConceptWeight& a, const ConceptWeight& b) {
        return a.weight != b.weight ? a.weight > b.weight : a.dimension < b.dimension;
      });
  return likeliest;
}

Relevance RelevanceOf(const Labels& labels, std::span<const ConceptWeight> inferred,
                      int leaf_count) {
  if (!labels.given.empty()) return EvenRelevance(labels.given);

  // A concept that is no likelier than by chance would be an arbitrary pick among equals.
  const double chance = 1.0 / std::max(leaf_count, 2);
  const double threshold = std::max(kMinWeight, 1.01 * chance);
  Relevance relevance;
  double explained = 0;
  for (const ConceptWeight& candidate : inferred) {
    if (candidate.weight < threshold || relevance.size() == kMaxRelevantConcepts) break;
    relevance.push_back(candidate);
    explained += candidate.weight;
  }
  if (1 - explained >= kMinWeight) {
    relevance.push_back({leaf_count, 1 - explained});
  } else {
    for (ConceptWeight& part : relevance) part.weight /= explained;
  }
  return relevance;
}

}  // namespace cogd
