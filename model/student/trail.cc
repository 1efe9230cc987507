#include "model/student/trail.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/course/data_set.h"

namespace cogd {
namespace {

std::optional<int> MainLeaf(const ConceptTree& tree, const Observation& observation) {
  std::optional<ConceptWeight> main;
  for (const ConceptWeight& part : observation.curve->relevance) {
    if (part.dimension != GeneralDimension(tree) && (!main || part.weight > main->weight)) {
      main = part;
    }
  }
  return main ? std::optional(main->dimension) : std::nullopt;
}

}  // namespace

void Trail::Add(const Observation& observation) {
  const int place = answers_++;
  const std::span sorted = std::span(visits_).first(sorted_count_);
  const auto known = std::ranges::lower_bound(sorted, observation.exercise, {}, &Visit::exercise);
  if (known != sorted.end() && known->exercise == observation.exercise) {
    known->last_place = place;
  } else {
    visits_.push_back({observation.exercise, place});
  }

  constexpr uint64_t kOddMultiplier = 1'000'003;
  seed_factor_ *= kOddMultiplier;
  seed_offset_ = seed_offset_ * kOddMultiplier + 1 + std::lround(100 * observation.score);

  last_leaf_ = MainLeaf(*tree_, observation);
  if (!last_leaf_) return;
  OnLeaf& leaf = leaves_[*last_leaf_];
  leaf.last_place = place;
  if (IsRight(observation.score)) {
    leaf.wrong_in_a_row = 0;
    return;
  }
  ++leaf.wrong_in_a_row;
  std::ranges::rotate(leaf.wrong_places, leaf.wrong_places.end() - 1);
  leaf.wrong_places.front() = place;
}

std::span<const Trail::Visit> Trail::Visits() const {
  const auto middle = visits_.begin() + static_cast<std::ptrdiff_t>(sorted_count_);
  std::ranges::sort(middle, visits_.end(), {}, [](const Visit& visit) {
    return std::pair(visit.exercise, -visit.last_place);
  });
  const auto end = std::ranges::unique(middle, visits_.end(), {}, &Visit::exercise).begin();
  std::ranges::inplace_merge(visits_.begin(), middle, end, {}, &Visit::exercise);
  visits_.erase(end, visits_.end());
  sorted_count_ = visits_.size();
  return visits_;
}

Trail::OnLeaf Trail::On(int leaf) const {
  const auto found = leaves_.find(leaf);
  return found == leaves_.end() ? OnLeaf() : found->second;
}

size_t Trail::CountBytes() const {
  return visits_.capacity() * sizeof(Visit) + leaves_.size() * (sizeof(OnLeaf) + 6 * sizeof(void*));
}

}  // namespace cogd
