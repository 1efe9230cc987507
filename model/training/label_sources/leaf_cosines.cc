#include "model/training/label_sources/leaf_cosines.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include "model/training/label_sources/concept_source.h"

namespace cogd {

std::shared_ptr<const SparseRows> CosinesWithLeaves(const Features& features, int exercise_count,
                                                    const Examples& leaves, double share) {
  constexpr size_t kNearest = 10;
  const std::vector<int> exercises = FirstDocuments(exercise_count);
  // By leaf, in descending order.
  std::vector<std::vector<float>> nearest(leaves.target_count, std::vector<float>(kNearest));
  PredictBySimilarity(features, exercises, leaves, [&](int, int leaf, std::span<const float> some) {
    for (const float cosine : some) {
      std::vector<float>& own = nearest[leaf++];
      if (cosine <= own.back()) continue;
      own.back() = cosine;
      std::ranges::sort(own, std::greater());
    }
  });
  Eigen::ArrayXf handicaps(nearest.size());
  std::ranges::transform(nearest, handicaps.begin(), [&](const std::vector<float>& own) {
    return static_cast<float>(share * std::reduce(own.begin(), own.end()) / kNearest);
  });
  // A leaf without features has none, and must not gain by that.
  const float usual =
      handicaps.sum() / static_cast<float>(std::max<int64_t>((handicaps > 0).count(), 1));
  handicaps = (handicaps > 0).select(handicaps - usual, 0);
  Shortlists lists(exercise_count);
  PredictBySimilarity(features, exercises, leaves,
                      [&](int exercise, int leaf, std::span<const float> some) {
                        for (const float cosine : some) {
                          lists.Offer(exercise, {leaf, cosine - handicaps(leaf)});
                          ++leaf;
                        }
                      });
  return std::move(lists).Finish();
}

}  // namespace cogd
