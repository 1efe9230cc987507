#include "model/checks/exercise_flags.h"

#include <cmath>

namespace cogd {
namespace {

bool HasLikelyWrongKey(const ExerciseStatistics& statistics, bool is_too_hard,
                       const FlagOptions& options) {
  if (statistics.slope >= 0) return false;
  const auto log_density = [&](Gaussian slopes) {
    const double variance = slopes.variance + std::pow(statistics.slope_error, 2);
    return -(std::pow(statistics.slope - slopes.mean, 2) / variance + std::log(variance)) / 2;
  };
  const double prior = is_too_hard ? options.wrong_key_share_if_too_hard : options.wrong_key_share;
  return Logit(prior) + log_density(options.wrong_key_slope) > log_density(options.sound_slope);
}

}  // namespace

std::vector<ExerciseFlag> FlagsOf(const Model& model, const Exercise& exercise,
                                  const FlagOptions& options) {
  if (exercise.is_retired) return {};
  const ExerciseStatistics& statistics = exercise.statistics;
  std::vector<ExerciseFlag> flags;
  const bool has_enough =
      statistics.slope_error > 0 && exercise.response_count >= options.min_answers;
  const bool is_too_easy = has_enough && statistics.mean_score >= options.easy_score;
  const bool is_too_hard = has_enough && statistics.mean_score <= options.hard_score;
  if (HasLikelyWrongKey(statistics, is_too_hard, options)) flags.push_back(ExerciseFlag::kWrongKey);
  if (is_too_easy) flags.push_back(ExerciseFlag::kTooEasy);
  if (is_too_hard) flags.push_back(ExerciseFlag::kTooHard);
  if (statistics.duplicate_of >= 0 && !model.exercises[statistics.duplicate_of].is_retired) {
    flags.push_back(ExerciseFlag::kNearDuplicate);
  }
  const double drift = std::abs(statistics.drift);
  if (drift >= options.min_drift && drift >= options.min_drift_errors * statistics.drift_error) {
    flags.push_back(ExerciseFlag::kDrifted);
  }
  return flags;
}

}  // namespace cogd
