#include "model/selection/learning_plan.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "model/course/cancellation.h"

namespace cogd {
namespace {

using Kind = Reason::Kind;

// A student is stuck after this many wrong answers at a concept, with no look at its prerequisites
// between them.
constexpr int kWrongAnswersToBeStuck = 5;
constexpr int kAnswersPerReview = 3;  // While there is also something new to learn.
constexpr int kPicksPerTurn = 3;      // Of one concept, in a set of exercises.

// The chosen leaves and those that they rest on, each after its prerequisites. It looks no further
// back from a leaf for which `is_end` holds.
template <typename IsEnd>
std::vector<int> WithPrerequisites(const Model& model, std::span<const int> chosen_nodes,
                                   const IsEnd& is_end) {
  const ConceptTree& tree = model.tree;
  std::vector<std::pair<int, bool>> stack;  // A leaf, and whether its prerequisites are listed.
  std::vector<bool> is_seen(tree.leaf_count());
  const auto push = [&](const std::vector<int>& leaves) {
    for (const int leaf : std::views::reverse(leaves)) {
      if (!is_seen[leaf]) stack.emplace_back(leaf, false);
    }
  };
  std::vector<int> ordered;
  for (const int node : chosen_nodes) {
    for (push(tree.LeavesUnder(node)); !stack.empty();) {
      const auto [leaf, is_due] = stack.back();
      stack.pop_back();
      if (is_due) ordered.push_back(leaf);
      if (is_seen[leaf]) continue;
      ThrowIfCancelled();
      is_seen[leaf] = true;
      stack.emplace_back(leaf, true);
      if (!is_end(leaf)) push(model.prerequisites.LeavesNeededBy(tree, tree.NodeOfLeaf(leaf)));
    }
  }
  return ordered;
}

// If the last answer shows the student to be stuck, the prerequisites to check, least sure first.
std::vector<Reason> StepsBack(const Model& model, const Trail& trail,
                              std::span<const Proficiency> diagnosis, int leaf) {
  const ConceptTree& tree = model.tree;
  const Trail::OnLeaf own = trail.On(leaf);
  const int stuck_since = std::get<kWrongAnswersToBeStuck - 1>(own.wrong_places);
  if (own.wrong_in_a_row == 0 || stuck_since == Trail::kNever) return {};
  std::vector<int> needed = model.prerequisites.LeavesNeededBy(tree, tree.NodeOfLeaf(leaf));
  const auto is_checked = [&](int each) { return trail.On(each).last_place > stuck_since; };
  if (std::ranges::any_of(needed, is_checked)) return {};
  std::ranges::stable_sort(
      needed, {}, [&](int each) { return diagnosis[tree.NodeOfLeaf(each)].mastery_probability; });
  std::vector<Reason> steps(needed.size());
  std::ranges::transform(needed, steps.begin(),
                         [&](int each) { return Reason{Kind::kStepBack, each, leaf}; });
  return steps;
}

}  // namespace

LearningPlan::LearningPlan(const Student& student, std::span<const Proficiency> diagnosis,
                           std::span<const Readiness> readiness, const SelectionRequest& request)
    : current_leaf_(student.trail().last_leaf()),
      answer_count_(static_cast<int>(student.answer_count())) {
  const Model& model = student.model();
  const Trail& trail = student.trail();
  const ConceptTree& tree = model.tree;
  const std::vector<int>& chosen = request.nodes.empty() ? tree.leaf_nodes() : request.nodes;
  for (const int leaf : WithPrerequisites(model, chosen, [](int) { return false; })) {
    nodes_.push_back(tree.NodeOfLeaf(leaf));
  }
  const std::vector<int> once_mastered = student.MasteredNodes();
  const auto is_mastered = [&](int leaf) { return readiness[tree.NodeOfLeaf(leaf)].is_mastered(); };
  for (const int leaf : WithPrerequisites(model, chosen, is_mastered)) {
    const int node = tree.NodeOfLeaf(leaf);
    const bool has_faded =
        std::ranges::binary_search(once_mastered, node) && !student.IsMastered(leaf, request.at);
    Kind kind = is_mastered(leaf) || has_faded ? Kind::kReview : Kind::kReady;
    if (readiness[node].state == Readiness::State::kBlocked && !has_faded) kind = Kind::kBlocked;
    topics_.push_back({leaf, kind, is_mastered(leaf), diagnosis[node].expected,
                       trail.On(leaf).wrong_in_a_row / (2 * kWrongAnswersToBeStuck)});
    if (leaf == current_leaf_ && !is_mastered(leaf)) {
      steps_back_ = StepsBack(model, trail, diagnosis, leaf);
    }
  }
}

std::vector<Reason> LearningPlan::Steps(bool with_mastered) const {
  const Kind favoured = answer_count_ % kAnswersPerReview == 0 ? Kind::kReview : Kind::kReady;
  std::vector<Topic> topics = topics_;
  std::erase_if(topics, [&](const Topic& topic) { return topic.is_mastered && !with_mastered; });
  std::ranges::stable_sort(topics, {}, [&](const Topic& topic) {
    const bool is_blocked = topic.kind == Kind::kBlocked;
    return std::tuple(topic.is_mastered, is_blocked,
                      is_blocked ? 0 : topic.turns_used + topic.picks / kPicksPerTurn,
                      topic.kind != favoured, topic.kind == Kind::kReview ? topic.proficiency : 0,
                      is_blocked || topic.leaf != current_leaf_);
  });
  std::vector<Reason> steps = steps_back_;
  for (const Topic& topic : topics) steps.push_back({topic.kind, topic.leaf});
  return steps;
}

void LearningPlan::Expect(const Reason& reason) {
  ++answer_count_;
  std::erase_if(steps_back_, [&](const Reason& step) { return step.leaf == reason.leaf; });
  for (Topic& topic : topics_) {
    if (topic.leaf == reason.leaf) topic.picks += topic.kind == Kind::kReview ? kPicksPerTurn : 1;
  }
}

}  // namespace cogd
