#include "model/selection/learning_plan.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "model/course/cancellation.h"
#include "model/course/data_set.h"

namespace cogd {
namespace {

using Kind = Reason::Kind;

// A student is stuck after this many wrong answers at a concept, with no look at its prerequisites
// between them.
constexpr int kWrongAnswersToBeStuck = 5;
constexpr int kAnswersPerReview = 3;  // While there is also something new to learn.
constexpr int kPicksPerTurn = 3;      // Of one concept, in a set of exercises.

std::optional<int> MainLeaf(const ConceptTree& tree, const Observation& observation) {
  std::optional<ConceptWeight> main;
  for (const ConceptWeight& part : observation.curve->relevance) {
    if (part.dimension != GeneralDimension(tree) && (!main || part.weight > main->weight)) {
      main = part;
    }
  }
  return main ? std::optional(main->dimension) : std::nullopt;
}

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
std::vector<Reason> StepsBack(const Model& model, std::span<const Observation> observations,
                              std::span<const Proficiency> diagnosis, int leaf) {
  const ConceptTree& tree = model.tree;
  if (IsRight(observations.back().score)) return {};
  std::vector<int> needed = model.prerequisites.LeavesNeededBy(tree, tree.NodeOfLeaf(leaf));
  int wrong = 0;
  for (const Observation& answer : std::views::reverse(observations)) {
    const std::optional<int> answered = MainLeaf(tree, answer);
    if (answered && std::ranges::binary_search(needed, *answered)) break;
    if (answered == leaf && !IsRight(answer.score)) ++wrong;
  }
  if (wrong < kWrongAnswersToBeStuck) return {};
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
    : answer_count_(static_cast<int>(student.observations().size())) {
  const Model& model = student.model();
  const std::vector<Observation>& observations = student.observations();
  const ConceptTree& tree = model.tree;
  const std::vector<int>& chosen = request.nodes.empty() ? tree.leaf_nodes() : request.nodes;
  for (const int leaf : WithPrerequisites(model, chosen, [](int) { return false; })) {
    nodes_.push_back(tree.NodeOfLeaf(leaf));
  }
  std::vector<int> wrong_in_a_row(tree.leaf_count());
  for (const Observation& observation : observations) {
    current_leaf_ = MainLeaf(tree, observation);
    if (!current_leaf_) continue;
    int& wrong = wrong_in_a_row[*current_leaf_];
    wrong = IsRight(observation.score) ? 0 : wrong + 1;
  }

  const std::vector<MasteredConcept> once_mastered = student.Mastered();
  const auto is_mastered = [&](int leaf) { return readiness[tree.NodeOfLeaf(leaf)].is_mastered(); };
  for (const int leaf : WithPrerequisites(model, chosen, is_mastered)) {
    const int node = tree.NodeOfLeaf(leaf);
    const bool has_faded =
        std::ranges::binary_search(once_mastered, node, {}, &MasteredConcept::node) &&
        !student.IsMastered(leaf, request.at);
    Kind kind = is_mastered(leaf) || has_faded ? Kind::kReview : Kind::kReady;
    if (readiness[node].state == Readiness::State::kBlocked && !has_faded) kind = Kind::kBlocked;
    topics_.push_back({leaf, kind, is_mastered(leaf), diagnosis[node].expected,
                       wrong_in_a_row[leaf] / (2 * kWrongAnswersToBeStuck)});
    if (leaf == current_leaf_ && !is_mastered(leaf)) {
      steps_back_ = StepsBack(model, observations, diagnosis, leaf);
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
