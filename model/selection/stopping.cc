#include "model/selection/stopping.h"

#include <algorithm>
#include <cmath>

namespace cogd {
namespace {

bool IsPrecise(const Proficiency& proficiency, const StoppingRule& rule) {
  return rule.max_interval_width &&
         proficiency.upper - proficiency.lower <= *rule.max_interval_width;
}

// A leaf's finding never contradicts its state. A chapter is judged as a whole, as an exam is.
Mastery FoundWith(double confidence, const Selection& selection, int node) {
  const double probability = selection.diagnosis[node].mastery_probability;
  if (std::max(probability, 1 - probability) < confidence) return Mastery::kUndecided;
  const bool is_above = probability >= confidence;
  const ConceptTree& tree = *selection.tree;
  const bool is_leaf = tree.NodeOfLeaf(tree.LeavesUnder(node).front()) == node;
  if (is_leaf && is_above != selection.readiness[node].is_mastered()) return Mastery::kUndecided;
  return is_above ? Mastery::kMastered : Mastery::kNotMastered;
}

StopReason ReasonByScore(const OverallScore& score, const StoppingRule& rule) {
  if (rule.max_standard_error && score.answer_count > 0 &&
      std::sqrt(score.ability.variance) <= *rule.max_standard_error) {
    return StopReason::kPrecision;
  }
  const bool is_decided = rule.level_confidence && score.level &&
                          score.level_chances[*score.level] >= *rule.level_confidence;
  return is_decided ? StopReason::kDecision : StopReason::kNone;
}

StopReason ReasonByConcepts(const Selection& selection, const SelectionRequest& request) {
  if (!Unsettled(selection, request).empty()) return StopReason::kNone;
  const auto is_precise = [&](int node) {
    return IsPrecise(selection.diagnosis[node], request.stopping);
  };
  return std::ranges::all_of(selection.nodes, is_precise) ? StopReason::kPrecision
                                                          : StopReason::kMastery;
}

}  // namespace

std::vector<int> Unsettled(const Selection& selection, const SelectionRequest& request) {
  std::vector<int> nodes = selection.nodes;
  std::erase_if(nodes, [&](int node) {
    if (request.goal == Goal::kLearn) return selection.readiness[node].is_mastered();
    const std::optional<double> confidence = request.stopping.mastery_confidence;
    return IsPrecise(selection.diagnosis[node], request.stopping) ||
           (confidence && FoundWith(*confidence, selection, node) != Mastery::kUndecided);
  });
  return nodes;
}

StopReason ReasonToStop(const Selection& selection, const SelectionRequest& request, int length,
                        bool has_unmet_minimum) {
  const StoppingRule& rule = request.stopping;
  if (length >= rule.min_length && !has_unmet_minimum) {
    const StopReason reason = selection.score ? ReasonByScore(*selection.score, rule)
                                              : ReasonByConcepts(selection, request);
    if (reason != StopReason::kNone) return reason;
  }
  return length >= rule.max_length ? StopReason::kLength : StopReason::kNone;
}

Mastery MasteryFound(const Selection& selection, const SelectionRequest& request, int node) {
  const double probability = selection.diagnosis[node].mastery_probability;
  const std::optional<double> confidence = request.stopping.mastery_confidence;
  if (confidence && request.goal != Goal::kLearn) return FoundWith(*confidence, selection, node);
  if (selection.readiness[node].is_mastered()) return Mastery::kMastered;
  return 1 - probability >= confidence.value_or(kSureMastery) ? Mastery::kNotMastered
                                                              : Mastery::kUndecided;
}

}  // namespace cogd
