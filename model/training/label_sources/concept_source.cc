#include "model/training/label_sources/concept_source.h"

#include <algorithm>
#include <functional>
#include <vector>

namespace cogd {

SparseRows Shortlist(const ConceptScores& scores) {
  constexpr Eigen::Index kMaxListed = 64;
  const Eigen::Index listed = std::min(kMaxListed, scores.cols() - 1);
  SparseRows lists;
  lists.entries.reserve(scores.rows() * listed);
  std::vector<float> sorted;
  for (const auto& row : scores.rowwise()) {
    sorted.assign(row.begin(), row.end());
    std::ranges::nth_element(sorted, sorted.begin() + listed, std::greater());
    for (int leaf = 0; leaf < row.size(); ++leaf) {
      if (row(leaf) > sorted[listed]) lists.entries.push_back({leaf, row(leaf) - sorted[listed]});
    }
    lists.starts.push_back(std::ssize(lists.entries));
  }
  lists.entries.shrink_to_fit();
  return lists;
}

}  // namespace cogd
