#include "model/selection/selection.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <utility>

#include "model/course/cancellation.h"
#include "model/course/merge_attempts.h"
#include "model/selection/bank.h"
#include "model/selection/blueprint.h"
#include "model/selection/candidates.h"
#include "model/selection/information_gain.h"
#include "model/selection/new_exercises.h"
#include "model/selection/practice.h"
#include "model/student/fading.h"
#include "model/student/predictor.h"

namespace cogd {
namespace {

bool IsPrecise(const Proficiency& proficiency, const StoppingRule& rule) {
  return rule.max_interval_width &&
         proficiency.upper - proficiency.lower <= *rule.max_interval_width;
}

bool IsDecided(const Proficiency& proficiency, const StoppingRule& rule) {
  const double mastery = proficiency.mastery_probability;
  return rule.mastery_confidence && std::max(mastery, 1 - mastery) >= *rule.mastery_confidence;
}

// The goal's concepts that do not yet meet the stopping rule.
std::vector<int> Unsettled(const Selection& selection, const StoppingRule& rule) {
  std::vector<int> nodes = selection.nodes;
  std::erase_if(nodes, [&](int node) {
    return IsPrecise(selection.diagnosis[node], rule) || IsDecided(selection.diagnosis[node], rule);
  });
  return nodes;
}

StopReason ReasonToStop(const Selection& selection, const StoppingRule& rule, int length,
                        const Blueprint& blueprint) {
  if (length >= rule.min_length && !blueprint.HasUnmetMinimum() &&
      Unsettled(selection, rule).empty()) {
    const auto is_precise = [&](int node) { return IsPrecise(selection.diagnosis[node], rule); };
    return std::ranges::all_of(selection.nodes, is_precise) ? StopReason::kPrecision
                                                            : StopReason::kMastery;
  }
  return length >= rule.max_length ? StopReason::kLength : StopReason::kNone;
}

// Returns the index of one of the best candidates that the blueprint admits. The draw depends on
// the pick's `position` in the test, so that one seed does not draw the same rank every time.
std::optional<int> Draw(const Eigen::ArrayXf& merits, std::span<const int> candidates,
                        Blueprint& blueprint, int from_best, uint64_t seed, int position) {
  const auto merit_of = [&merits](int place) { return merits(place); };
  std::vector<int> best;  // Best first.
  float bar = -std::numeric_limits<float>::infinity();
  for (int place = 0; place < merits.size(); ++place) {
    if (merits(place) <= bar || !blueprint.Admits(candidates[place])) continue;
    best.insert(std::ranges::upper_bound(best, merits(place), std::greater(), merit_of), place);
    if (std::ssize(best) < from_best) continue;
    best.resize(from_best);
    bar = merits(best.back());
  }
  if (best.empty()) return std::nullopt;
  if (best.size() == 1) return best.front();
  std::mt19937_64 random(seed);
  random.discard(position);
  return best[random() % best.size()];
}

// Draws a new exercise if it is the turn of one and one is admitted, and otherwise any exercise.
// `answer_count` includes the student's history, and `position` does not.
std::optional<int> DrawNext(const Eigen::ArrayXf& merits, std::span<const int> candidates,
                            const Bank& bank, Blueprint& blueprint, const SelectionRequest& request,
                            int position, int64_t answer_count) {
  // Always taking the best new exercise would leave the others without answers.
  constexpr int kNewFromBest = 20;
  const Constraints& constraints = request.constraints;
  if (IsTurnOfNewExercise(request, answer_count)) {
    const std::optional<int> place = Draw(
        KeepNewExercises(merits, candidates, bank, request), candidates, blueprint,
        std::max(constraints.draw_from_best, kNewFromBest), SeedForNewExercise(request), position);
    if (place) return place;
  }
  return Draw(merits, candidates, blueprint, constraints.draw_from_best, constraints.seed,
              position);
}

// Where only a first attempt counts, a repeat tells nothing. Both lists are in ascending order.
void ZeroRepeats(Eigen::ArrayXf& gains, std::span<const int> candidates,
                 std::span<const int> history) {
  for (const int exercise : history) {
    const auto found = std::ranges::lower_bound(candidates, exercise);
    if (found != candidates.end() && *found == exercise) gains(found - candidates.begin()) = 0;
  }
}

// The nodes that the selected exercises must be on. For measuring there are none, which allows any
// exercise. For review they are the chosen leaves that the student once mastered.
std::vector<int> TopicsOf(const Model& model, const SelectionRequest& request,
                          std::span<const Observation> observations) {
  if (request.goal == Goal::kMeasure) return {};
  if (request.goal == Goal::kPractise) return request.nodes;
  std::vector<bool> is_chosen(model.tree.node_count(), request.nodes.empty());
  for (const int node : request.nodes) is_chosen[node] = true;
  std::vector<int> topics = OnceMastered(model, observations, request.mastery_threshold);
  std::erase_if(topics, [&](int topic) {
    return std::ranges::none_of(model.tree.PathTo(topic),
                                [&](int node) -> bool { return is_chosen[node]; });
  });
  return topics;
}

// Tells `practice` the predicted scores of the candidates that the student has answered before.
void PredictRepeats(const Predictor& predictor, AsOf at, const Bank& bank,
                    std::span<const int> candidates, std::span<const int> history,
                    Practice& practice) {
  for (const int exercise : history) {
    if (!std::ranges::binary_search(candidates, exercise)) continue;
    practice.SetChance(exercise, predictor.ExpectedScore(bank.Id(exercise), at));
  }
}

}  // namespace

Selection SelectNext(const Model& model, const CurveTable& curves,
                     const SelectionRequest& request) {
  Bank bank(model, curves);
  std::vector<Response> stored = request.history;
  KeepUntil(stored, request.at);
  const std::vector<int> test = bank.AddAll(request.test);
  const std::vector<int> history = bank.AddAll(stored);

  const std::vector<Observation> observations = Observe(
      model, MergeAttempts(std::move(stored), request.test, request.attempt_policy, request.at),
      request.attempt_policy);
  const std::unique_ptr<Belief> belief = BeliefAfter(model, observations, request.at);
  Selection selection{
      .nodes = request.nodes.empty() ? model.tree.leaf_nodes() : request.nodes,
      .diagnosis = Diagnose(model, observations, *belief, request.mastery_threshold)};

  const std::vector<int> topics = TopicsOf(model, request, observations);
  Candidates candidates(bank, request, test, history, topics);
  Blueprint blueprint(bank, request.constraints, test);
  const int length = static_cast<int>(test.size());
  selection.stop_reason = ReasonToStop(selection, request.stopping, length, blueprint);
  if (selection.stop_reason != StopReason::kNone) return selection;
  if (request.goal == Goal::kReview && topics.empty()) {
    selection.stop_reason = StopReason::kEmptyPool;
    selection.shortage =
        "nothing to review, because the student has not yet mastered any of the chosen concepts";
    return selection;
  }

  const int slots = request.stopping.max_length - length;
  blueprint.Start(candidates.numbers(), slots);
  const std::vector<int> unsettled = Unsettled(selection, request.stopping);
  InformationGain information_gain(bank, *belief, selection.diagnosis,
                                   unsettled.empty() ? selection.nodes : unsettled,
                                   candidates.numbers());
  const Predictor predictor(model, observations, belief.get());
  Practice practice(bank, predictor.Mean(request.at), selection.diagnosis,
                    topics.empty() ? selection.nodes : topics, request.success_rate);
  if (model.dynamics && request.goal != Goal::kMeasure) {
    PredictRepeats(predictor, request.at, bank, candidates.numbers(), history, practice);
  }
  for (int picked = 0, wanted = std::min(request.count, slots); picked < wanted; ++picked) {
    ThrowIfCancelled();
    const std::vector<int>& numbers = candidates.numbers();
    InformationGain::Forecast forecast = information_gain.Forecasts();
    if (request.attempt_policy == AttemptPolicy::kFirst) {
      ZeroRepeats(forecast.gain, numbers, history);
    }
    const std::optional<int> place = DrawNext(
        request.goal == Goal::kMeasure ? forecast.gain : practice.Merits(numbers, forecast.kappa),
        numbers, bank, blueprint, request, length + picked, std::ssize(observations) + picked);
    if (!place) {
      selection.shortage = candidates.ExplainShortage(blueprint);
      break;
    }
    const int exercise = numbers[*place];
    const double gain = forecast.gain(*place);
    selection.picks.push_back({bank.Id(exercise), &bank[exercise],
                               predictor.ExpectedScore(bank.Id(exercise), request.at), gain});
    if (picked + 1 == wanted) break;
    candidates.Remove(*place);
    blueprint.Take(exercise);
    practice.Expect(exercise);
    information_gain.Remove(*place);
    if (gain > 0) information_gain.Expect(exercise);
  }
  if (selection.picks.empty()) selection.stop_reason = StopReason::kEmptyPool;
  return selection;
}

}  // namespace cogd
