#include "model/labelling/suggestions.h"

#include <algorithm>
#include <queue>
#include <random>
#include <unordered_map>
#include <utility>

#include "model/course/cancellation.h"
#include "model/labelling/label_spreading.h"

namespace cogd {
namespace {

constexpr float kMinPassedMass = 2e-3;
constexpr float kMinLabelMass = 0.02;    // Less label mass than this says little about an exercise.
constexpr float kMinUncertainty = 0.05;  // Few labels can make a model sure of the wrong thing.
constexpr size_t kMaxCandidates = 4000;
constexpr size_t kMaxKeptEntries = 4'000'000;
constexpr double kOpenProbability = 0.8;

// The mass that all given labels together spread to each exercise.
std::vector<float> LabelMasses(const Model& model) {
  const SparseRows& graph = model.neighbours;
  std::vector<float> masses(graph.row_count());
  std::vector<float> next = masses;
  for (int step = 0; step < kSpreadSteps; ++step) {
    ThrowIfCancelled();
    for (int exercise = 0; exercise < graph.row_count(); ++exercise) {
      float mass = model.exercises[exercise].labels.given.empty() ? 0 : 1;
      for (const Entry& link : graph.Row(exercise)) {
        mass += kSpread * link.value * masses[link.column];
      }
      next[exercise] = mass;
    }
    masses.swap(next);
  }
  return masses;
}

// Finds the mass that one label would spread to the exercises around it. The time that this takes
// does not depend on the size of the course.
class LabelInfluence {
 public:
  explicit LabelInfluence(const SparseRows& graph)
      : graph_(&graph), arrived_(graph.row_count()), waiting_(graph.row_count()) {}

  // The result is valid until the next call.
  std::span<const Entry> Of(int source) {
    ThrowIfCancelled();
    if (const auto kept = kept_.find(source); kept != kept_.end()) return kept->second;
    last_ = Spread(source);
    if (kept_entries_ + last_.size() > kMaxKeptEntries) return last_;
    kept_entries_ += last_.size();
    return kept_[source] = last_;
  }

 private:
  std::vector<Entry> Spread(int source) {
    std::vector<Entry> reach = {{source, 0}};
    std::vector<int> queue = {source};
    arrived_[source] = waiting_[source] = 1;
    for (size_t head = 0; head < queue.size(); ++head) {
      const float passed = kSpread * std::exchange(waiting_[queue[head]], 0);
      for (const auto& [neighbour, weight] : graph_->Row(queue[head])) {
        if (arrived_[neighbour] == 0) reach.push_back({neighbour, 0});
        const float before = waiting_[neighbour];
        arrived_[neighbour] += passed * weight;
        waiting_[neighbour] += passed * weight;
        if (before < kMinPassedMass && waiting_[neighbour] >= kMinPassedMass) {
          queue.push_back(neighbour);
        }
      }
    }
    for (Entry& entry : reach) {
      entry.value = std::exchange(arrived_[entry.column], 0);
      waiting_[entry.column] = 0;
    }
    return reach;
  }

  const SparseRows* graph_;
  std::vector<float> arrived_;
  std::vector<float> waiting_;  // Mass that has arrived but has not been passed on yet.
  // A candidate's gain is computed many times, and spreading is most of that work.
  std::unordered_map<int, std::vector<Entry>> kept_;
  size_t kept_entries_ = 0;
  std::vector<Entry> last_;
};

double TopProbability(const Exercise& exercise) {
  return exercise.inferred.empty() ? 0 : exercise.inferred.front().weight;
}

// Tracks how uncertain each exercise's concept remains as labels are added.
class Uncertainties {
 public:
  explicit Uncertainties(const Model& model)
      : masses_(LabelMasses(model)), uncertainties_(masses_.size()) {
    for (size_t i = 0; i < uncertainties_.size(); ++i) {
      if (!model.exercises[i].labels.given.empty()) continue;
      uncertainties_[i] =
          kMinUncertainty + static_cast<float>(1 - TopProbability(model.exercises[i]));
    }
  }

  // Sums each exercise's uncertainty, times the share of its mass that the new label would supply.
  float Gain(std::span<const Entry> reach) const {
    float gain = 0;
    for (const auto& [exercise, mass] : reach)
      gain += uncertainties_[exercise] * Share(exercise, mass);
    return gain;
  }

  void Expect(std::span<const Entry> reach) {
    for (const auto& [exercise, mass] : reach) {
      uncertainties_[exercise] *= 1 - Share(exercise, mass);
      masses_[exercise] += mass;
    }
  }

  float Need(int exercise) const {
    return uncertainties_[exercise] / (masses_[exercise] + kMinLabelMass);
  }
  bool IsFarFromLabels(int exercise) const { return masses_[exercise] < kMinLabelMass; }

 private:
  float Share(int exercise, float mass) const {
    return mass / (mass + masses_[exercise] + kMinLabelMass);
  }

  std::vector<float> masses_;
  std::vector<float> uncertainties_;
};

// The exercises that may be suggested. A large course gets a repeatable random sample, which
// favours uncertain exercises that are far from labels.
std::vector<int> Candidates(const Model& model, const Uncertainties& uncertainties,
                            std::span<const int> excluded) {
  std::vector<bool> is_excluded(model.exercises.size());
  for (const int exercise : excluded) is_excluded[exercise] = true;
  std::mt19937 random(model.neighbours.row_count());
  std::exponential_distribution<float> wait;
  std::vector<std::pair<float, int>> arrivals;
  for (int exercise = 0; exercise < model.neighbours.row_count(); ++exercise) {
    if (is_excluded[exercise] || !model.exercises[exercise].labels.given.empty()) continue;
    arrivals.emplace_back(wait(random) / uncertainties.Need(exercise), exercise);
  }
  std::ranges::sort(arrivals);
  std::vector<int> candidates(std::min(arrivals.size(), kMaxCandidates));
  for (size_t i = 0; i < candidates.size(); ++i) candidates[i] = arrivals[i].second;
  return candidates;
}

Suggestion::Reason ReasonFor(const Exercise& exercise, bool is_far_from_labels) {
  if (is_far_from_labels) return Suggestion::Reason::kNoLabelsNear;
  return TopProbability(exercise) < kOpenProbability ? Suggestion::Reason::kUnsure
                                                     : Suggestion::Reason::kRepresentative;
}

}  // namespace

std::vector<Suggestion> SuggestExercises(const Model& model, int count,
                                         std::span<const int> excluded) {
  const Uncertainties present(model);
  Uncertainties uncertainties = present;
  LabelInfluence influence(model.neighbours);
  std::priority_queue<std::pair<float, int>> by_gain;
  for (const int exercise : Candidates(model, uncertainties, excluded)) {
    by_gain.emplace(uncertainties.Gain(influence.Of(exercise)), exercise);
  }
  // A gain can only fall, so an exercise that still leads after its gain is recomputed is the best.
  std::vector<Suggestion> suggestions;
  while (std::ssize(suggestions) < count && !by_gain.empty()) {
    const int exercise = by_gain.top().second;
    by_gain.pop();
    const std::span<const Entry> reach = influence.Of(exercise);
    const float gain = uncertainties.Gain(reach);
    if (!by_gain.empty() && gain < by_gain.top().first) {
      by_gain.emplace(gain, exercise);
      continue;
    }
    uncertainties.Expect(reach);
    suggestions.push_back(
        {exercise, ReasonFor(model.exercises[exercise], present.IsFarFromLabels(exercise)), gain});
  }
  return suggestions;
}

}  // namespace cogd
