#include "model/selection/learning_merits.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace cogd {
namespace {

// Each outweighs all that follow it.
constexpr float kBlockedConceptCost = 20;
constexpr float kRepeatCost = 5;  // Up to twice this for the exercise that was answered last.
constexpr float kOtherConceptsCost = 2;

}  // namespace

LearningMerits::LearningMerits(const Bank& bank, const Candidates& candidates,
                               Eigen::ArrayXf misses, MissOfRepeat miss_of_repeat,
                               std::span<const Readiness> readiness)
    : bank_(&bank),
      candidates_(&candidates),
      misses_(std::move(misses)),
      miss_of_repeat_(std::move(miss_of_repeat)),
      readiness_(readiness),
      by_leaf_(bank.tree().leaf_count()) {
  for (int place = 0; place < misses_.size(); ++place) {
    bank.ForEachLeaf(candidates.numbers()[place],
                     [&](int leaf) { by_leaf_[leaf].push_back(place); });
  }
}

float LearningMerits::CostOf(int place) const {
  const int exercise = candidates_->numbers()[place];
  float cost = misses_(place);
  for (const Repeat& repeat :
       std::ranges::equal_range(candidates_->repeats(), exercise, {}, &Repeat::exercise)) {
    if (miss_of_repeat_) cost = miss_of_repeat_(exercise);
    cost += kRepeatCost * (1 + 1 / static_cast<float>(repeat.answers_since));
  }
  bank_->ForEachLeaf(exercise, [&](int leaf) {
    const Readiness& readiness = readiness_[bank_->tree().NodeOfLeaf(leaf)];
    if (readiness.state == Readiness::State::kBlocked) cost += kBlockedConceptCost;
  });
  return cost;
}

Eigen::ArrayXf LearningMerits::On(int leaf) const {
  Eigen::ArrayXf merits =
      Eigen::ArrayXf::Constant(misses_.size(), -std::numeric_limits<float>::infinity());
  for (const int place : by_leaf_[leaf]) {
    const std::span<const Entry> relevance =
        bank_->curves().RelevanceOf(candidates_->numbers()[place]);
    const auto own = std::ranges::find(relevance, leaf, &Entry::column);
    const float share = own == relevance.end() ? 0 : own->value;
    merits(place) = -CostOf(place) - kOtherConceptsCost * (1 - share);
  }
  return merits;
}

}  // namespace cogd
