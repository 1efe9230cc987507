#pragma once

#include <compare>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/course/concept_tree.h"

namespace cogd {

// Either concept may be a chapter, which stands for all of its leaves.
struct Prerequisite {
  std::string concept_id;
  std::string prerequisite_id;

  auto operator<=>(const Prerequisite&) const = default;
};

// Says what is wrong with a list of prerequisites, and at which place in it.
class InvalidPrerequisite : public std::invalid_argument {
 public:
  InvalidPrerequisite(int place, const std::string& cause)
      : std::invalid_argument(cause), place_(place) {}
  int place() const { return place_; }

 private:
  int place_;
};

// Which nodes of a tree must be mastered before which.
class PrerequisiteGraph {
 public:
  static constexpr int kMaxPrerequisites = 10'000;

  PrerequisiteGraph() = default;
  // Repeats count once. Throws InvalidPrerequisite for an unknown concept or a cycle.
  PrerequisiteGraph(const ConceptTree& tree, std::span<const Prerequisite> prerequisites);

  // The nodes that were given for this node itself, ascending.
  std::span<const int> GivenFor(int node) const {
    return given_.empty() ? std::span<const int>() : given_[node];
  }
  // The leaves that a node needs directly, or through a chapter that it is in. Ascending.
  std::vector<int> LeavesNeededBy(const ConceptTree& tree, int node) const;

  // Each once, in the order of the tree.
  std::vector<Prerequisite> List(const ConceptTree& tree) const;

 private:
  std::vector<std::vector<int>> given_;  // By node. Empty if there are no prerequisites.
};

}  // namespace cogd
