#include "model/student/explanation.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <tuple>

#include "model/course/cancellation.h"

namespace cogd {
namespace {

constexpr int64_t kMaxExplanationWork = 250'000;  // Examined answers times all answers.
constexpr int64_t kMinExamined = 10;

// How many levels of the path to `node` the observation's nearest concept shares.
int Nearness(const ConceptTree& tree, const Observation& observation, int node) {
  const std::vector<int>& path = tree.PathTo(node);
  int64_t nearness = 0;
  for (const ConceptWeight& part : observation.curve->relevance) {
    if (part.dimension == GeneralDimension(tree)) continue;
    const std::vector<int>& own = tree.PathTo(tree.NodeOfLeaf(part.dimension));
    nearness = std::max(nearness, std::ranges::mismatch(path, own).in1 - path.begin());
  }
  return static_cast<int>(nearness);
}

}  // namespace

std::vector<AnswerEffect> ExplainProficiency(const Student& student, int node, AsOf at) {
  const Model& model = student.model();
  const std::vector<Observation>& observations = student.observations();
  if (observations.empty()) return {};
  // Leaving out the last answer must not turn the clock back.
  if (!at) at = observations.back().time.IfGiven();
  const ResponseCurve typical = TypicalCurve(model, node);
  const Relevance leaves = EvenRelevance(model.tree.LeavesUnder(node));
  const auto proficiency_of = [&](const Student& some) {
    return typical.ExpectedScore(some.BeliefAt(at).Ability(leaves));
  };
  const int64_t count = std::ssize(observations);
  std::vector<int> nearness(count);
  for (int place = 0; place < count; ++place) {
    nearness[place] = Nearness(model.tree, observations[place], node);
  }
  std::vector<int> places(count);
  std::iota(places.rbegin(), places.rend(), 0);
  std::ranges::stable_sort(places, std::greater(), [&](int place) { return nearness[place]; });
  places.resize(std::min(count, std::max(kMaxExplanationWork / count, kMinExamined)));

  const double proficiency = proficiency_of(student);
  std::vector<AnswerEffect> effects;
  std::ranges::sort(places);
  Student before(model);
  for (const int place : places) {
    ThrowIfCancelled();
    while (std::ssize(before.observations()) < place) {
      before.Take(observations[before.observations().size()]);
    }
    // Its copies then share the work on the earlier answers.
    if (!model.dynamics.IsStill()) before.BeliefAt();
    Student without = before;
    for (const Observation& later : std::span(observations).subspan(place + 1)) without.Take(later);
    effects.push_back({place, proficiency - proficiency_of(without),
                       nearness[place] == std::ssize(model.tree.PathTo(node))});
  }
  std::ranges::sort(effects, std::greater(), [&](const AnswerEffect& each) {
    return std::tuple(each.is_on_concept, std::abs(each.effect), nearness[each.observation],
                      each.observation);
  });
  return effects;
}

}  // namespace cogd
