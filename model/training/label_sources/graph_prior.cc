#include "model/training/label_sources/graph_prior.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "model/labelling/label_spreading.h"

namespace cogd {
namespace {

// Sums the series of F = α S F + Y for one concept at a time.
class LabelPropagation {
 public:
  explicit LabelPropagation(const SparseRows& graph)
      : graph_(&graph), totals_(graph.row_count()), arriving_(graph.row_count()) {}

  // The shares of the concept's mass, by exercise. The seeds have a mass of 1 together, and an
  // exercise passes nothing on in a step that brings it less than `min_passed`.
  std::vector<Entry> Spread(std::span<const int> seeds, float min_passed) {
    std::vector<Entry> reach;
    std::vector<Entry> front;
    std::vector<int> next(seeds.begin(), seeds.end());
    for (const int seed : seeds) arriving_[seed] = 1 / static_cast<float>(seeds.size());
    float mass = 0;
    for (int step = 1; !next.empty(); ++step) {
      front.clear();
      for (const int exercise : next) {
        const float arrived = std::exchange(arriving_[exercise], 0);
        if (totals_[exercise] == 0) reach.push_back({exercise, 0});
        totals_[exercise] += arrived;
        mass += arrived;
        if (step < kSpreadSteps && arrived >= min_passed) front.push_back({exercise, arrived});
      }
      next.clear();
      for (const auto& [exercise, arrived] : front) {
        for (const auto& [neighbour, link] : graph_->Row(exercise)) {
          if (arriving_[neighbour] == 0) next.push_back(neighbour);
          arriving_[neighbour] += kSpread * link * arrived;
        }
      }
    }
    // Or the concepts that happen to have many labels would take over the graph.
    for (Entry& entry : reach) entry.value = std::exchange(totals_[entry.column], 0) / mass;
    return reach;
  }

 private:
  const SparseRows* graph_;
  std::vector<float> totals_;
  std::vector<float> arriving_;
};

}  // namespace

ConceptSource GraphPrior(const SparseRows& graph, std::span<const Labels> labels, int leaf_count,
                         const GraphOptions& options) {
  const int count = graph.row_count();
  std::vector<std::vector<int>> seeds(leaf_count);
  for (int exercise = 0; exercise < count; ++exercise) {
    for (const int leaf : labels[exercise].given) seeds[leaf].push_back(exercise);
  }
  std::vector<int> labelled;
  std::vector<float> base(leaf_count, std::log1p(1 / options.floor));
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    if (seeds[leaf].empty()) continue;
    labelled.push_back(leaf);
    base[leaf] = 0;
  }
  const float min_passed =
      options.min_passed_share * static_cast<float>(labelled.size()) / static_cast<float>(count);
  Shortlists lists(count);
  std::vector<float> totals(count);
#pragma omp parallel
  {
    LabelPropagation spreader(graph);
#pragma omp for schedule(dynamic) ordered
    for (const int leaf : labelled) {
      const std::vector<Entry> reach = spreader.Spread(seeds[leaf], min_passed);
#pragma omp ordered
      for (const auto& [exercise, share] : reach) {
        totals[exercise] += share;
        lists.Offer(exercise, {leaf, share});
      }
    }
  }
  const float floor = options.floor / static_cast<float>(leaf_count);
  return {.scores = std::move(lists).Finish([&](int exercise, float share) {
            return std::log1p(share / totals[exercise] / floor);
          }),
          .base = std::move(base)};
}

}  // namespace cogd
