#include "model/student/readiness.h"

#include <algorithm>

namespace cogd {
namespace {

using State = Readiness::State;

void AddBlocker(int blocker, Readiness& blocked) {
  blocked.state = State::kBlocked;
  if (blocked.blockers.size() < Readiness::kMaxBlockers &&
      std::ranges::count(blocked.blockers, blocker) == 0) {
    blocked.blockers.push_back(blocker);
  }
}

// Call this once the chapter's leaves are assessed.
void AssessChapter(const ConceptTree& tree, int chapter, std::span<Readiness> readiness) {
  const std::vector<int>& leaves = tree.LeavesUnder(chapter);
  const auto is_ready = [&](int leaf) {
    return readiness[tree.NodeOfLeaf(leaf)].state == State::kReady;
  };
  if (std::ranges::any_of(leaves, is_ready)) return;
  readiness[chapter].state = State::kBlocked;
  for (const int leaf : leaves) {
    for (const int blocker : readiness[tree.NodeOfLeaf(leaf)].blockers) {
      const bool is_outside = std::ranges::count(tree.PathTo(blocker), chapter) == 0;
      if (is_outside) AddBlocker(blocker, readiness[chapter]);
    }
  }
}

}  // namespace

std::vector<Readiness> AssessReadiness(const Student& student,
                                       std::span<const Proficiency> diagnosis, AsOf at,
                                       std::optional<double> confidence) {
  const Model& model = student.model();
  const ConceptTree& tree = model.tree;
  std::vector<Readiness> readiness(tree.node_count(), {State::kMastered});
  for (const int node : tree.leaf_nodes()) {
    if (student.IsMastered(tree.LeavesUnder(node).front(), at) &&
        diagnosis[node].mastery_probability >= confidence.value_or(0)) {
      continue;
    }
    for (const int above : tree.PathTo(node)) readiness[above].state = State::kReady;
  }
  for (const int node : tree.leaf_nodes()) {
    if (readiness[node].is_mastered()) continue;
    for (const int above : tree.PathTo(node)) {
      for (const int needed : model.prerequisites.GivenFor(above)) {
        if (!readiness[needed].is_mastered()) AddBlocker(needed, readiness[node]);
      }
    }
  }
  for (int node = 0; node < tree.node_count(); ++node) {
    const bool is_chapter = tree.NodeOfLeaf(tree.LeavesUnder(node).front()) != node;
    if (is_chapter && !readiness[node].is_mastered()) AssessChapter(tree, node, readiness);
  }
  return readiness;
}

}  // namespace cogd
