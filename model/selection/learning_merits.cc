#include "model/selection/learning_merits.h"

#include <algorithm>
#include <limits>

namespace cogd {
namespace {

// Each outweighs all that follow it.
constexpr float kBlockedConceptCost = 20;
constexpr float kRepeatCost = 5;  // Up to twice this for the exercise that was answered last.
constexpr float kOtherConceptsCost = 2;

}  // namespace

LearningMerits::LearningMerits(const Bank& bank, std::span<const int> candidates,
                               const Eigen::ArrayXf& misses,
                               std::span<const Observation> observations,
                               std::span<const Readiness> readiness)
    : candidate_count_(misses.size()), by_leaf_(bank.tree().leaf_count()) {
  Eigen::ArrayXf repeat_costs = Eigen::ArrayXf::Zero(candidate_count_);
  for (size_t answer = 0; answer < observations.size(); ++answer) {
    const auto found = std::ranges::lower_bound(candidates, observations[answer].exercise);
    if (found == candidates.end() || *found != observations[answer].exercise) continue;
    const auto answers_since = static_cast<float>(observations.size() - answer);
    repeat_costs(found - candidates.begin()) = kRepeatCost * (1 + 1 / answers_since);
  }
  const auto is_blocked = [&](int leaf) {
    return readiness[bank.tree().NodeOfLeaf(leaf)].state == Readiness::State::kBlocked;
  };
  for (int place = 0; place < candidate_count_; ++place) {
    const int exercise = candidates[place];
    float cost = misses(place) + repeat_costs(place);
    bank.ForEachLeaf(exercise,
                     [&](int leaf) { cost += is_blocked(leaf) ? kBlockedConceptCost : 0; });
    bank.ForEachLeaf(exercise, [&](int leaf) {
      const std::span<const Entry> relevance = bank.curves().RelevanceOf(exercise);
      const auto own = std::ranges::find(relevance, leaf, &Entry::column);
      const float share = own == relevance.end() ? 0 : own->value;
      by_leaf_[leaf].push_back({place, -cost - kOtherConceptsCost * (1 - share)});
    });
  }
}

Eigen::ArrayXf LearningMerits::On(int leaf) const {
  Eigen::ArrayXf merits =
      Eigen::ArrayXf::Constant(candidate_count_, -std::numeric_limits<float>::infinity());
  for (const auto& [place, merit] : by_leaf_[leaf]) merits(place) = merit;
  return merits;
}

}  // namespace cogd
