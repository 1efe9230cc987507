#include "model/student/fading.h"

#include <cstdint>
#include <map>

#include "model/student/filter.h"

namespace cogd {
namespace {

constexpr int64_t kSecond = 1'000'000;
constexpr int64_t kHorizon = kSecond * 86'400 * 3653;

// Follows which leaves are above the threshold, as a filter takes in a student's answers.
class MasteryWatch {
 public:
  MasteryWatch(const Model& model, double threshold)
      : model_(&model), threshold_(threshold), filter_(*model.dynamics, Filter::Styles::kIgnored) {}

  void Add(const Observation& observation) {
    const AsOf time = observation.time.IfGiven();
    const Relevance& relevance = observation.curve->relevance;
    for (const ConceptWeight& part : relevance) CheckUntil(part.dimension, time);
    filter_.Add(observation);
    for (const ConceptWeight& part : relevance) {
      const int leaf = part.dimension;
      if (leaf == GeneralDimension(model_->tree)) continue;
      if (IsAbove(leaf, {})) {
        leaves_[leaf] = {.is_above = true, .time = time};
      } else if (const auto known = leaves_.find(leaf);
                 known != leaves_.end() && known->second.is_above) {
        known->second = {.is_above = false, .time = time};
      }
    }
  }

  std::vector<MasteredConcept> Finish() && {
    std::vector<MasteredConcept> mastered;
    for (const auto& [leaf, state] : leaves_) {
      if (state.time) CheckUntil(leaf, *state.time + kHorizon);
      mastered.push_back({model_->tree.NodeOfLeaf(leaf), state.is_above ? AsOf() : state.time});
    }
    return mastered;
  }

 private:
  struct State {
    bool is_above;
    AsOf time;  // Of its last answer while it is above, and otherwise of its fall.
  };

  bool IsAbove(int leaf, AsOf at) const {
    const ResponseCurve typical = TypicalCurve(*model_, model_->tree.NodeOfLeaf(leaf));
    return typical.ExpectedScore(filter_.Ability(leaf, at)) >= threshold_;
  }

  // If a leaf that was above is below by `end`, finds the time of its fall by bisection.
  void CheckUntil(int leaf, AsOf end) {
    const auto known = leaves_.find(leaf);
    if (known == leaves_.end() || !known->second.is_above) return;
    const AsOf start = known->second.time;
    if (!start || !end || IsAbove(leaf, end)) return;
    int64_t above = *start;
    int64_t below = *end;
    while (below - above > kSecond) {
      const int64_t middle = above + (below - above) / 2;
      (IsAbove(leaf, middle) ? above : below) = middle;
    }
    known->second = {.is_above = false, .time = below};
  }

  const Model* model_;
  double threshold_;
  Filter filter_;
  std::map<int, State> leaves_;  // Those that were ever above.
};

}  // namespace

std::vector<MasteredConcept> FindMastered(const Model& model,
                                          std::span<const Observation> observations,
                                          double mastery_threshold) {
  if (model.dynamics) {
    MasteryWatch watch(model, mastery_threshold);
    for (const Observation& observation : observations) watch.Add(observation);
    return std::move(watch).Finish();
  }
  const std::vector<Proficiency> diagnosis = Diagnose(model, observations, mastery_threshold);
  std::vector<MasteredConcept> mastered;
  for (const int node : model.tree.leaf_nodes()) {
    if (diagnosis[node].answers > 0 && diagnosis[node].expected >= mastery_threshold) {
      mastered.push_back({node});
    }
  }
  return mastered;
}

}  // namespace cogd
