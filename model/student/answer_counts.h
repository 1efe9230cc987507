#pragma once

#include <cstddef>
#include <vector>

#include "model/course/cancellation.h"
#include "model/student/observation.h"

namespace cogd {

// How many of a student's answers bear on each node of the tree.
class AnswerCounts {
 public:
  // `tree` must outlive this.
  explicit AnswerCounts(const ConceptTree& tree)
      : tree_(&tree), by_node_(tree.node_count()), last_counted_(tree.node_count()) {}

  void Add(const Observation& observation) {
    ++answers_;
    if (!observation.is_trained) ++untrained_;
    if (observation.curve->relevance.size() > 1) ThrowIfCancelled();
    for (const ConceptWeight& part : observation.curve->relevance) {
      if (part.dimension == GeneralDimension(*tree_)) continue;
      for (const int node : tree_->PathTo(tree_->NodeOfLeaf(part.dimension))) {
        // An answer on two leaves of one chapter counts once for the chapter.
        if (last_counted_[node] != answers_) ++by_node_[node];
        last_counted_[node] = answers_;
      }
    }
  }

  const std::vector<int>& by_node() const { return by_node_; }
  // The answers to exercises that are newer than the model.
  int untrained() const { return untrained_; }
  size_t CountBytes() const { return 2 * by_node_.size() * sizeof(int); }

 private:
  const ConceptTree* tree_;
  std::vector<int> by_node_;
  std::vector<int> last_counted_;
  int answers_ = 0;
  int untrained_ = 0;
};

}  // namespace cogd
