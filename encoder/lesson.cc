#include "encoder/lesson.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "model/labelling/label_folds.h"

namespace cogd {
namespace {

std::vector<int64_t> SortedLabelHashes(std::span<const LabelledText> labelled) {
  std::vector<int64_t> hashes(labelled.size());
  std::ranges::transform(labelled, hashes.begin(), &LabelledText::label_hash);
  std::ranges::sort(hashes);
  return hashes;
}

}  // namespace

bool IsTuningWorthwhile(std::span<const LabelledText> labelled, int64_t unlabelled_count) {
  constexpr size_t kMinLabelled = 100;
  return labelled.size() >= kMinLabelled && unlabelled_count > 0;
}

bool MayKeep(const Tuning& tuning, std::span<const LabelledText> labelled,
             std::span<const int64_t> unlabelled) {
  constexpr size_t kAlwaysFewChanges = 50;
  const auto is_unlabelled = [&](int64_t text) {
    return std::ranges::binary_search(unlabelled, text);
  };
  if (tuning.labels.empty() || std::ranges::any_of(tuning.taught_texts, is_unlabelled))
    return false;
  std::vector<int64_t> changes;
  std::ranges::set_symmetric_difference(tuning.labels, SortedLabelHashes(labelled),
                                        std::back_inserter(changes));
  return changes.size() <= std::max(kAlwaysFewChanges, tuning.labels.size() / 4);
}

Tuning PlanTuning(std::span<const LabelledText> labelled, int leaf_count) {
  constexpr size_t kMaxWithheld = 200;
  std::map<int64_t, Labels> by_text;
  for (const LabelledText& each : labelled) by_text.emplace(each.text_hash, Labels{each.leaves});
  std::vector<Labels> labels;
  Tuning tuning{.labels = SortedLabelHashes(labelled)};
  for (const auto& [hash, own] : by_text) {
    tuning.taught_texts.push_back(hash);
    labels.push_back(own);
  }
  // Folds are typical of the unlabelled exercises. These two never have both of a leaf's two
  // labels.
  const std::vector<LabelFold> folds = MakeLabelFolds(labels, leaf_count, 5, /*seed=*/0);
  std::set<int64_t> withheld;
  for (const size_t fold : {0, 2}) {
    for (const HiddenExercise& each : fold < folds.size() ? folds[fold] : LabelFold()) {
      if (withheld.size() == std::min(kMaxWithheld, labels.size() / 6)) break;
      withheld.insert(tuning.taught_texts[each.exercise]);
    }
  }
  std::erase_if(tuning.taught_texts, [&](int64_t text) { return withheld.contains(text); });
  return tuning;
}

}  // namespace cogd
