#include "model/student/fading.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <numbers>

#include "model/course/cancellation.h"
#include "model/items/logistic.h"
#include "model/student/filter.h"

namespace cogd {
namespace {

constexpr int64_t kMicrosPerSecond = 1'000'000;
constexpr int64_t kFadingHorizon = kMicrosPerSecond * 86'400 * 3653;
// Beyond this many answers times concepts, a concept is checked after its own answers, but after
// only some of the answers to other concepts.
constexpr int64_t kMaxMasteryChecks = 1'000'000;

// How far a mastered concept may dip, in logits, and for how long after practice.
constexpr double kMaxDip = std::numbers::ln2;  // To half the odds.
constexpr int64_t kMaxDipTime = kMicrosPerSecond * 3600 * 12;

// Follows when one leaf is above the threshold, while a filter takes in a student's answers.
class MasteryWatch {
 public:
  MasteryWatch(const Model& model, int leaf, double threshold)
      : leaf_(leaf),
        typical_(TypicalCurve(model, model.tree.NodeOfLeaf(leaf))),
        threshold_(threshold) {}

  bool IsAbove(const Filter& filter, AsOf at) const {
    return typical_.ExpectedScore(filter.Ability(leaf_, at)) >= threshold_;
  }

  bool IsTestedBy(const Observation& observation) const {
    return std::ranges::count(observation.curve->relevance, leaf_, &ConceptWeight::dimension) > 0;
  }

  // Call this when the filter has just taken in an answer that was given at `time`.
  void FollowAnswer(const Filter& filter, AsOf time) {
    if (Falls(filter, {})) fall_time_ = time;
  }

  // The filter has no answer between `start` and `end`, so bisection can date a fall.
  void FollowPause(const Filter& filter, AsOf start, AsOf end) {
    if (!start || !end || *end <= *start || !Falls(filter, end)) return;
    int64_t above = *start;
    int64_t below = *end;
    while (below - above > kMicrosPerSecond) {
      const int64_t middle = above + (below - above) / 2;
      (IsAbove(filter, middle) ? above : below) = middle;
    }
    fall_time_ = below;
  }

  bool is_above() const { return is_above_; }
  AsOf fall_time() const { return is_above_ ? AsOf() : fall_time_; }

 private:
  bool Falls(const Filter& filter, AsOf at) {
    const bool was_above = is_above_;
    is_above_ = IsAbove(filter, at);
    return was_above && !is_above_;
  }

  int leaf_;
  ResponseCurve typical_;
  double threshold_;
  bool is_above_ = false;
  AsOf fall_time_;
};

// The watches follow every answer, because an answer to one concept also moves the others.
void FollowUntilHorizon(const Dynamics& dynamics, std::span<const Observation> observations,
                        AsOf at, std::span<MasteryWatch> watches) {
  const int64_t count = std::ssize(observations);
  const int64_t stride = 1 + count * std::ssize(watches) / kMaxMasteryChecks;
  Filter filter(dynamics, Filter::Styles::kIgnored);
  AsOf last_time;
  for (int64_t i = 0; i < count; ++i) {
    const AsOf time = observations[i].time.IfGiven();
    const auto is_due = [&](const MasteryWatch& watch) {
      return (count - 1 - i) % stride == 0 || watch.IsTestedBy(observations[i]);
    };
    for (MasteryWatch& watch : watches) {
      if (is_due(watch)) watch.FollowPause(filter, last_time, time);
    }
    filter.Add(observations[i]);
    for (MasteryWatch& watch : watches) {
      if (is_due(watch)) watch.FollowAnswer(filter, time);
    }
    if (time) last_time = time;
  }
  if (!last_time) return;
  const int64_t now = at.value_or(*last_time);
  for (MasteryWatch& watch : watches) {
    ThrowIfCancelled();
    watch.FollowPause(filter, last_time, now);
    if (watch.is_above()) watch.FollowPause(filter, now, now + kFadingHorizon);
  }
}

}  // namespace

std::vector<int> OnceMastered(const Model& model, std::span<const Observation> observations,
                              double mastery_threshold) {
  std::vector<int> nodes = model.tree.leaf_nodes();
  if (!model.dynamics) {
    const std::vector<Proficiency> diagnosis = Diagnose(model, observations, mastery_threshold);
    std::erase_if(nodes, [&](int node) {
      return diagnosis[node].answers == 0 || diagnosis[node].expected < mastery_threshold;
    });
    return nodes;
  }
  std::vector<bool> is_mastered(model.tree.node_count());
  Filter filter(*model.dynamics, Filter::Styles::kIgnored);
  for (const Observation& observation : observations) {
    filter.Add(observation);
    for (const ConceptWeight& part : observation.curve->relevance) {
      if (part.dimension == GeneralDimension(model.tree)) continue;
      const int node = model.tree.NodeOfLeaf(part.dimension);
      is_mastered[node] =
          is_mastered[node] ||
          MasteryWatch(model, part.dimension, mastery_threshold).IsAbove(filter, {});
    }
  }
  std::erase_if(nodes, [&](int node) { return !is_mastered[node]; });
  return nodes;
}

std::vector<int> StillHeld(const Model& model, std::span<const Observation> observations,
                           std::span<const Proficiency> diagnosis, double mastery_threshold,
                           AsOf at) {
  if (!model.dynamics) return {};
  struct Hold {
    bool is_held = false;
    AsOf practised_at;
  };
  const double floor = Sigmoid(Logit(mastery_threshold) - kMaxDip);
  std::map<int, Hold> holds;  // By leaf.
  for (int leaf = 0; leaf < model.tree.leaf_count(); ++leaf) {
    const Proficiency& own = diagnosis[model.tree.NodeOfLeaf(leaf)];
    if (own.answers > 0 && own.expected >= floor && own.expected < mastery_threshold) holds[leaf];
  }
  if (holds.empty()) return {};
  Filter filter(*model.dynamics, Filter::Styles::kIgnored);
  for (const Observation& observation : observations) {
    filter.Add(observation);
    for (const ConceptWeight& part : observation.curve->relevance) {
      const auto found = holds.find(part.dimension);
      if (found == holds.end()) continue;
      Hold& hold = found->second;
      const MasteryWatch watch(model, part.dimension, hold.is_held ? floor : mastery_threshold);
      hold = {watch.IsAbove(filter, {}), observation.time.IfGiven()};
    }
  }
  const AsOf now = at ? at : observations.back().time.IfGiven();
  std::vector<int> nodes;
  for (const auto& [leaf, hold] : holds) {
    const bool is_stale = now && hold.practised_at && *now - *hold.practised_at > kMaxDipTime;
    if (hold.is_held && !is_stale) nodes.push_back(model.tree.NodeOfLeaf(leaf));
  }
  return nodes;
}

std::vector<MasteredConcept> FindMastered(const Model& model,
                                          std::span<const Observation> observations,
                                          double mastery_threshold, AsOf at) {
  const std::vector<int> nodes = OnceMastered(model, observations, mastery_threshold);
  std::vector<MasteryWatch> watches;
  watches.reserve(nodes.size());
  for (const int node : nodes) {
    watches.emplace_back(model, model.tree.LeavesUnder(node).front(), mastery_threshold);
  }
  if (model.dynamics) FollowUntilHorizon(*model.dynamics, observations, at, watches);
  std::vector<MasteredConcept> mastered(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) mastered[i] = {nodes[i], watches[i].fall_time()};
  return mastered;
}

}  // namespace cogd
