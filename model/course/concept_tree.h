#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/course/id_index.h"

namespace cogd {

struct Concept {
  std::string id;
  std::string parent_id;  // Empty at the top level.
  std::string name;

  bool operator==(const Concept&) const = default;
};

// Says what is wrong with a tree, and at which of the concepts it was made from.
class InvalidTree : public std::invalid_argument {
 public:
  InvalidTree(int node, const std::string& cause) : std::invalid_argument(cause), node_(node) {}
  int node() const { return node_; }

 private:
  int node_;
};

// Chapters and the leaf concepts under them; it may be flat or uneven. A *node* is a position in
// concepts(). Leaves have a second numbering, 0 to leaf_count() - 1, which the model uses.
class ConceptTree {
 public:
  static constexpr int kMaxConcepts = 4000;
  static constexpr int kMaxDepth = 16;

  ConceptTree() = default;
  // Throws InvalidTree.
  explicit ConceptTree(std::vector<Concept> concepts);

  const std::vector<Concept>& concepts() const { return concepts_; }
  int node_count() const { return static_cast<int>(concepts_.size()); }
  int leaf_count() const { return static_cast<int>(leaf_nodes_.size()); }
  // The number of levels; 1 for a flat tree.
  int depth() const { return depth_; }

  std::optional<int> FindNode(std::string_view id) const { return nodes_.Find(id); }
  // Empty for a chapter, too.
  std::optional<int> FindLeaf(std::string_view id) const;
  const std::vector<int>& leaf_nodes() const { return leaf_nodes_; }
  int NodeOfLeaf(int leaf) const { return leaf_nodes_[leaf]; }
  const std::string& LeafId(int leaf) const { return concepts_[leaf_nodes_[leaf]].id; }
  // The nodes from the top level down to `node` itself.
  const std::vector<int>& PathTo(int node) const { return paths_[node]; }
  // A leaf is under itself.
  const std::vector<int>& LeavesUnder(int node) const { return leaves_under_[node]; }

  // The paper's grouping G of the leaves at a level, where 0 is the top. A leaf above that level
  // is a group of its own, which is the same as padding the tree to one depth.
  std::vector<std::vector<int>> GroupsAt(int level) const;

 private:
  std::vector<int> ResolveParents();
  std::vector<int> TracePath(int node, const std::vector<int>& parents) const;

  std::vector<Concept> concepts_;
  IdIndex nodes_;
  std::vector<std::vector<int>> paths_;
  std::vector<std::vector<int>> leaves_under_;
  std::vector<int> leaf_nodes_;
  int depth_ = 0;
};

}  // namespace cogd
