#include "model/student/repeats.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace cogd {

std::vector<Observation> PoolRepeats(const Model& model,
                                     std::span<const Observation> observations) {
  if (!model.pools_repeats) return {observations.begin(), observations.end()};
  // Sorting is quicker than a map, which would allocate for each attempt.
  std::vector<std::pair<int64_t, size_t>> places(observations.size());
  for (size_t i = 0; i < places.size(); ++i) places[i] = {observations[i].exercise, i};
  std::ranges::sort(places);
  std::vector<Observation> pooled(observations.begin(), observations.end());
  size_t first = 0;
  for (size_t i = 1; i < places.size(); ++i) {
    Observation& pool = pooled[places[first].second];
    Observation& attempt = pooled[places[i].second];
    if (attempt.exercise != pool.exercise || attempt.curve->relevance != pool.curve->relevance) {
      first = i;
      continue;
    }
    pool.score += (attempt.score - pool.score) / static_cast<double>(i - first + 1);
    attempt.curve = nullptr;
  }
  std::erase_if(pooled, [](const Observation& each) { return each.curve == nullptr; });
  return pooled;
}

}  // namespace cogd
