#include "model/selection/draw.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <random>
#include <vector>

#include "model/selection/new_exercises.h"

namespace cogd {
namespace {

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

}  // namespace

std::optional<Drawn> DrawNext(const Eigen::ArrayXf& merits, std::span<const int> candidates,
                              const Bank& bank, Blueprint& blueprint,
                              const SelectionRequest& request, Position position) {
  // Always taking the best new exercise would leave the others without answers.
  constexpr int kNewFromBest = 20;
  const Constraints& constraints = request.constraints;
  if (IsTurnOfNewExercise(request, position.answer_count)) {
    const std::optional<int> place = Draw(
        KeepNewExercises(merits, candidates, bank, request), candidates, blueprint,
        std::max(constraints.draw_from_best, kNewFromBest), position.own_seed, position.in_test);
    if (place) return Drawn{*place, true};
  }
  const std::optional<int> place = Draw(merits, candidates, blueprint, constraints.draw_from_best,
                                        constraints.seed, position.in_test);
  if (!place) return std::nullopt;
  return Drawn{*place, false};
}

}  // namespace cogd
