#include "model/labelling/label_folds.h"

#include <algorithm>
#include <cstddef>
#include <random>

namespace cogd {
namespace {

// The chance that a concept's first label was sought out. Labels at random would leave about as
// many concepts with none as with one, so the fewer have none, the more were sought.
double ChanceOfBeingSought(const std::vector<int>& counts) {
  const auto with_none = static_cast<double>(std::ranges::count(counts, 0));
  const auto with_one = static_cast<double>(std::ranges::count(counts, 1));
  return with_none == 0 ? 1 : std::max(0.0, 1 - with_none / std::max(with_one, 1.0));
}

// An editor may keep suggestions unread. So those that were kept weigh together no more than the
// model's own odds predict from the other labels, and cannot make it more confident than it was.
double WeightOfKeptSuggestions(std::span<const Labels> labels) {
  double others = 0;
  double kept = 0;
  double claimed = 0;
  for (const Labels& own : labels) {
    if (!own.given.empty()) (own.suggested_probability > 0 ? kept : others) += 1;
    claimed += own.suggested_probability;
  }
  return kept == 0 ? 1 : std::min(1.0, others / kept * claimed / std::max(kept - claimed, 1e-6));
}

}  // namespace

std::vector<LabelFold> MakeLabelFolds(std::span<const Labels> labels, int leaf_count,
                                      int fold_count, uint64_t seed) {
  const std::vector<int> counts = CountLabels(labels, leaf_count);
  const double sought = ChanceOfBeingSought(counts);
  const double kept_weight = WeightOfKeptSuggestions(labels);
  LabelFold all;
  for (int exercise = 0; exercise < std::ssize(labels); ++exercise) {
    double weight = labels[exercise].given.empty() ? 0 : 1;
    for (const int leaf : labels[exercise].given) weight *= 1 - sought / counts[leaf];
    if (labels[exercise].suggested_probability > 0) weight *= kept_weight;
    if (weight > 0) all.push_back({exercise, weight});
  }
  std::mt19937_64 random(seed);
  std::ranges::shuffle(all, random);
  std::ranges::stable_sort(
      all, {}, [&](const HiddenExercise& each) { return labels[each.exercise].given[0]; });

  std::vector<LabelFold> folds(std::min<size_t>(fold_count, all.size()));
  for (size_t i = 0; i < all.size(); ++i) folds[i % folds.size()].push_back(all[i]);
  for (LabelFold& fold : folds) std::ranges::shuffle(fold, random);
  return folds;
}

std::vector<Labels> LabelsWithout(std::span<const Labels> labels, const LabelFold& fold) {
  std::vector<Labels> rest(labels.begin(), labels.end());
  for (const HiddenExercise& hidden : fold) rest[hidden.exercise].given.clear();
  return rest;
}

std::vector<int> CountLabels(std::span<const Labels> labels, int leaf_count) {
  std::vector<int> counts(leaf_count);
  for (const Labels& own : labels) {
    for (const int leaf : own.given) ++counts[leaf];
  }
  return counts;
}

}  // namespace cogd
