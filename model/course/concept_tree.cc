#include "model/course/concept_tree.h"

#include <algorithm>
#include <utility>

namespace cogd {
namespace {

constexpr int kNoParent = -1;

std::string Quoted(const std::string& id) { return '"' + id + '"'; }

}  // namespace

ConceptTree::ConceptTree(std::vector<Concept> concepts) : concepts_(std::move(concepts)) {
  if (node_count() > kMaxConcepts) {
    throw InvalidTree(kMaxConcepts,
                      "a course may have at most " + std::to_string(kMaxConcepts) + " concepts");
  }
  const std::vector<int> parents = ResolveParents();
  std::vector<bool> is_chapter(node_count());
  for (int node = 0; node < node_count(); ++node) {
    paths_.push_back(TracePath(node, parents));
    depth_ = std::max(depth_, static_cast<int>(paths_.back().size()));
    if (parents[node] != kNoParent) is_chapter[parents[node]] = true;
  }
  leaves_under_.resize(node_count());
  for (int node = 0; node < node_count(); ++node) {
    if (is_chapter[node]) continue;
    for (const int above : paths_[node]) leaves_under_[above].push_back(leaf_count());
    leaf_nodes_.push_back(node);
  }
}

std::vector<int> ConceptTree::ResolveParents() {
  for (int node = 0; node < node_count(); ++node) {
    if (nodes_.Add(concepts_[node].id) != node) {
      throw InvalidTree(node, "concept " + Quoted(concepts_[node].id) + " is listed twice");
    }
  }
  std::vector<int> parents(node_count(), kNoParent);
  for (int node = 0; node < node_count(); ++node) {
    const Concept& child = concepts_[node];
    if (child.parent_id.empty()) continue;
    const std::optional<int> parent = nodes_.Find(child.parent_id);
    if (!parent) {
      throw InvalidTree(node, "concept " + Quoted(child.id) + " has the unknown parent " +
                                  Quoted(child.parent_id) + "; list the parent as a concept too");
    }
    parents[node] = *parent;
  }
  return parents;
}

std::vector<int> ConceptTree::TracePath(int node, const std::vector<int>& parents) const {
  std::vector<int> path;
  for (int at = node; at != kNoParent; at = parents[at]) {
    if (const auto seen = std::ranges::find(path, at); seen != path.end()) {
      std::string cycle;
      for (auto step = seen; step != path.end(); ++step) {
        cycle += Quoted(concepts_[*step].id) + " -> ";
      }
      throw InvalidTree(at, "the parents form a cycle: " + cycle + Quoted(concepts_[at].id));
    }
    path.push_back(at);
  }
  if (std::ssize(path) > kMaxDepth) {
    throw InvalidTree(node, "concept " + Quoted(concepts_[node].id) + " is more than " +
                                std::to_string(kMaxDepth) + " levels deep");
  }
  std::ranges::reverse(path);
  return path;
}

std::optional<int> ConceptTree::FindLeaf(std::string_view id) const {
  const std::optional<int> node = FindNode(id);
  if (!node) return std::nullopt;
  const int leaf = leaves_under_[*node].front();
  if (leaf_nodes_[leaf] != *node) return std::nullopt;
  return leaf;
}

std::vector<std::vector<int>> ConceptTree::GroupsAt(int level) const {
  std::vector<std::vector<int>> groups;
  for (int node = 0; node < node_count(); ++node) {
    const int node_level = static_cast<int>(paths_[node].size()) - 1;
    const bool is_leaf = leaf_nodes_[leaves_under_[node].front()] == node;
    if (node_level == level || (node_level < level && is_leaf)) {
      groups.push_back(leaves_under_[node]);
    }
  }
  return groups;
}

}  // namespace cogd
