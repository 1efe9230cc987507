#include "model/checks/exercise_flags.h"

#include <cmath>

#include "model/checks/options.h"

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

bool IsWeak(const Model& model, const BankEntry& entry, const FlagOptions& options) {
  const double most = entry.parameters.discrimination + 2 * entry.errors.discrimination;
  // An exercise of several steps has a smaller discrimination for each.
  return entry.errors &&
         most * entry.parameters.step_count() * model.bank.cohort.unit < options.min_discrimination;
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
  const OptionStatistics* key = LikelyKey(exercise.options);
  const bool has_wrong_key =
      (key != nullptr && !key->is_key) || HasLikelyWrongKey(statistics, is_too_hard, options);
  if (has_wrong_key) flags.push_back(ExerciseFlag::kWrongKey);
  if (is_too_easy) flags.push_back(ExerciseFlag::kTooEasy);
  if (is_too_hard) flags.push_back(ExerciseFlag::kTooHard);
  if (statistics.duplicate_of >= 0 && !model.exercises[statistics.duplicate_of].is_retired) {
    flags.push_back(ExerciseFlag::kNearDuplicate);
  }
  const double drift = std::abs(statistics.drift);
  if (drift >= options.min_drift && drift >= options.min_drift_errors * statistics.drift_error) {
    flags.push_back(ExerciseFlag::kDrifted);
  }
  if (ClearestSuspect(exercise.options) != nullptr) flags.push_back(ExerciseFlag::kDistractor);
  // Where students learn, one ability for all their answers fits no exercise well.
  if (has_wrong_key || !model.dynamics.IsStill()) return flags;
  const BankEntry& entry = exercise.bank_entry;
  if (IsWeak(model, entry, options)) flags.push_back(ExerciseFlag::kWeak);
  if (entry.rmsd > std::max(options.max_rmsd, options.max_rmsd_over_chance * entry.chance_rmsd)) {
    flags.push_back(ExerciseFlag::kMisfit);
  }
  return flags;
}

}  // namespace cogd
