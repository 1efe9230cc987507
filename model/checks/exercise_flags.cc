#include "model/checks/exercise_flags.h"

#include <cmath>

namespace cogd {
namespace {

bool HasLikelyWrongKey(const ExerciseStatistics& statistics, const FlagOptions& options) {
  if (statistics.slope >= 0) return false;
  const auto log_density = [&](Gaussian slopes) {
    const double variance = slopes.variance + std::pow(statistics.slope_error, 2);
    return -(std::pow(statistics.slope - slopes.mean, 2) / variance + std::log(variance)) / 2;
  };
  return Logit(options.wrong_key_share) + log_density(options.wrong_key_slope) >
         log_density(options.sound_slope);
}

}  // namespace

std::vector<ExerciseFlag> FlagsOf(const Model& model, const Exercise& exercise,
                                  const FlagOptions& options) {
  if (exercise.is_retired) return {};
  const ExerciseStatistics& statistics = exercise.statistics;
  std::vector<ExerciseFlag> flags;
  if (HasLikelyWrongKey(statistics, options)) flags.push_back(ExerciseFlag::kWrongKey);
  if (statistics.slope_error > 0 && exercise.response_count >= options.min_answers) {
    if (statistics.mean_score >= options.easy_score) flags.push_back(ExerciseFlag::kTooEasy);
    if (statistics.mean_score <= options.hard_score) flags.push_back(ExerciseFlag::kTooHard);
  }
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
