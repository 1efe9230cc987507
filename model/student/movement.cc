#include "model/student/movement.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace cogd {

void Movement::Add(const Movement& other) {
  if (other.pairs == 0) return;
  pairs += other.pairs;
  mean_change = std::lerp(mean_change, other.mean_change,
                          static_cast<double>(other.pairs) / static_cast<double>(pairs));
  max_change = std::max(max_change, other.max_change);
  gained += other.gained;
  lost += other.lost;
}

Movement MovementOf(const Student& earlier, const Student& later,
                    std::span<const Proficiency> diagnosis) {
  const ConceptTree& tree = later.model().tree;
  const ConceptTree& earlier_tree = earlier.model().tree;
  const std::vector<Proficiency> before = earlier.Diagnose();
  Movement movement;
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    const int node = tree.NodeOfLeaf(leaf);
    if (diagnosis[node].answers == 0) continue;
    const std::optional<int> earlier_leaf = earlier_tree.FindLeaf(tree.LeafId(leaf));
    if (!earlier_leaf) continue;
    const double change = std::abs(diagnosis[node].expected -
                                   before[earlier_tree.NodeOfLeaf(*earlier_leaf)].expected);
    const bool had = earlier.IsMastered(*earlier_leaf);
    const bool has = later.IsMastered(leaf);
    movement.Add({1, change, change, has && !had ? 1 : 0, had && !has ? 1 : 0});
  }
  return movement;
}

}  // namespace cogd
