#include "model/student/explanation.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>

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

std::vector<AnswerEffect> ExplainProficiency(const Model& model,
                                             std::span<const Observation> observations, int node,
                                             AsOf at) {
  if (observations.empty()) return {};
  // Leaving out the last answer must not turn the clock back.
  if (!at) at = observations.back().time.IfGiven();
  const ResponseCurve typical = TypicalCurve(model, node);
  const auto proficiency_after = [&](std::span<const Observation> some) {
    return typical.ExpectedScore(BeliefAfter(model, some, at)->MeanAbilities(model.tree)[node]);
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

  const double proficiency = proficiency_after(observations);
  std::vector<AnswerEffect> effects;
  std::vector<Observation> others;
  for (const int place : places) {
    ThrowIfCancelled();
    others.assign(observations.begin(), observations.end());
    others.erase(others.begin() + place);
    effects.push_back({place, proficiency - proficiency_after(others),
                       nearness[place] == std::ssize(model.tree.PathTo(node))});
  }
  std::ranges::stable_sort(effects, std::greater(),
                           [](const AnswerEffect& each) { return std::abs(each.effect); });
  return effects;
}

}  // namespace cogd
