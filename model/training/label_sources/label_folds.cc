#include "model/training/label_sources/label_folds.h"

#include <algorithm>
#include <random>

namespace cogd {

LabelFolds::LabelFolds(std::span<const Labels> labels, int leaf_count, uint64_t seed)
    : labels_(labels), label_counts_(leaf_count), folds_(kCount) {
  std::vector<int> labelled;
  for (int exercise = 0; exercise < std::ssize(labels); ++exercise) {
    if (!labels[exercise].given.empty()) labelled.push_back(exercise);
    for (const int leaf : labels[exercise].given) ++label_counts_[leaf];
  }
  std::ranges::shuffle(labelled, std::mt19937_64(seed));
  std::ranges::stable_sort(labelled, {}, [&](int exercise) { return labels[exercise].given[0]; });

  std::vector<std::vector<int>> labels_left(kCount, label_counts_);
  int fold = 0;
  for (const int exercise : labelled) {
    const std::vector<int>& given = labels[exercise].given;
    std::vector<int>& left = labels_left[fold];
    if (std::ranges::any_of(given, [&](int leaf) { return left[leaf] == 1; })) continue;
    for (const int leaf : given) --left[leaf];
    folds_[fold].push_back(exercise);
    fold = (fold + 1) % kCount;
  }
}

std::vector<Labels> LabelFolds::LabelsWithout(int fold) const {
  std::vector<Labels> rest(labels_.begin(), labels_.end());
  for (const int exercise : folds_[fold]) rest[exercise].given.clear();
  return rest;
}

}  // namespace cogd
