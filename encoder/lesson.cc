#include "encoder/lesson.h"

#include <algorithm>
#include <iterator>
#include <map>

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

Tuning PlanTuning(std::span<const LabelledText> labelled) {
  constexpr size_t kMaxWithheld = 200;
  // The order of the hashes is as good as a random one, and the same in every job.
  std::map<int64_t, const LabelledText*> by_text;
  for (const LabelledText& each : labelled) by_text.emplace(each.text_hash, &each);
  std::map<int, int> taught_counts;  // By leaf.
  Tuning tuning{.labels = SortedLabelHashes(labelled)};
  size_t withheld = 0;
  for (const auto& [hash, text] : by_text) {
    // A leaf's first label is worth too much to withhold.
    const bool is_spare =
        std::ranges::all_of(text->leaves, [&](int leaf) { return taught_counts[leaf] > 0; });
    if (is_spare && withheld < std::min(kMaxWithheld, by_text.size() / 6)) {
      ++withheld;
      continue;
    }
    tuning.taught_texts.push_back(hash);
    for (const int leaf : text->leaves) ++taught_counts[leaf];
  }
  return tuning;
}

}  // namespace cogd
