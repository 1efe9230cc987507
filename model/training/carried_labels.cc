#include "model/training/carried_labels.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "model/parameters/relevance.h"

namespace cogd {
namespace {

// By exercise. It is null for a new one.
using Known = std::vector<const Exercise*>;

std::vector<ConceptWeight> Vote(int exercise, const Known& known,
                                std::span<const SparseRows> graphs) {
  std::map<int, double> sums;
  double total = 0;
  for (const SparseRows& graph : graphs) {
    if (exercise >= graph.row_count()) continue;
    for (const auto& [neighbour, link] : graph.Row(exercise)) {
      total += link;
      if (known[neighbour] == nullptr) continue;
      for (const auto& [dimension, weight] : known[neighbour]->curve.relevance) {
        sums[dimension] += link * weight;
      }
    }
  }
  std::vector<ConceptWeight> shares;
  shares.reserve(sums.size());
  for (const auto& [dimension, sum] : sums) shares.push_back({dimension, sum / total});
  return shares;
}

std::vector<ConceptWeight> OnLeaves(std::vector<ConceptWeight> shares, int leaf_count) {
  std::erase_if(shares, [&](const ConceptWeight& share) { return share.dimension >= leaf_count; });
  return shares;
}

double TrustInVotes(const Known& known, std::span<const SparseRows> graphs, int leaf_count) {
  constexpr size_t kSampleSize = 500;
  double claimed = 1;
  double agreed = 0;
  for (size_t exercise = 0; exercise < known.size(); exercise += 1 + known.size() / kSampleSize) {
    const std::vector<ConceptWeight> vote =
        OnLeaves(Vote(static_cast<int>(exercise), known, graphs), leaf_count);
    if (known[exercise] == nullptr || vote.empty()) continue;
    const ConceptWeight winner = std::ranges::max(vote, {}, &ConceptWeight::weight);
    claimed += winner.weight;
    for (const auto& [leaf, chance] : known[exercise]->Concepts()) {
      if (leaf == winner.dimension) agreed += chance;
    }
  }
  return std::min(agreed / claimed, 1.0);
}

}  // namespace

InferredLabels CarryLabels(const Model& start, const Content& content,
                           std::span<const SparseRows> graphs) {
  Known known;
  for (const std::string& id : content.exercises.ids()) {
    const Exercise& exercise = start.FindExercise(id);
    known.push_back(exercise.WasSeen() ? &exercise : nullptr);
  }
  const int leaf_count = start.tree.leaf_count();
  const double trust = TrustInVotes(known, graphs, leaf_count);
  InferredLabels labels{.checked_labels = start.record.checked_labels};
  for (int exercise = 0; exercise < content.exercises.size(); ++exercise) {
    if (known[exercise] != nullptr) {
      labels.concepts.push_back(known[exercise]->inferred);
      continue;
    }
    std::vector<ConceptWeight> vote = OnLeaves(Vote(exercise, known, graphs), leaf_count);
    for (ConceptWeight& share : vote) share.weight *= trust;
    labels.concepts.push_back(
        LikeliestConcepts(std::move(vote), leaf_count, content.labels[exercise].ruled_out));
  }
  return labels;
}

}  // namespace cogd
