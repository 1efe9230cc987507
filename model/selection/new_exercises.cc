#include "model/selection/new_exercises.h"

#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace cogd {

bool IsTurnOfNewExercise(const SelectionRequest& request, int64_t answer_count) {
  const double share = request.constraints.new_exercise_share;
  if (share == 0) return false;
  std::mt19937_64 random(request.constraints.seed);
  const double start = std::uniform_real_distribution<double>()(random);
  const auto turns_in = [&](int64_t picks) {
    return std::floor(start + share * static_cast<double>(picks));
  };
  return turns_in(answer_count + 1) > turns_in(answer_count);
}

Eigen::ArrayXf KeepNewExercises(Eigen::ArrayXf merits, std::span<const int> candidates,
                                const Bank& bank, const SelectionRequest& request) {
  const auto is_on_topic = bank.OnTopicTest(request.nodes);
  for (int place = 0; place < merits.size(); ++place) {
    const bool is_chosen = request.nodes.empty() || is_on_topic(candidates[place]);
    const Exercise& exercise = bank[candidates[place]];
    if (!is_chosen || exercise.curve.is_anchored ||
        exercise.response_count >= kAnswersToCalibrate) {
      merits(place) = -std::numeric_limits<float>::infinity();
    }
  }
  return merits;
}

}  // namespace cogd
