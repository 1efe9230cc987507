#include "queries/exams.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include <absl/strings/str_cat.h>

#include "model/checks/bias.h"
#include "model/checks/options.h"
#include "model/course/cancellation.h"
#include "validation/errors.h"

namespace cogd {

absl::Status CheckHasBank(const Model& model) {
  if (model.HasBank()) return absl::OkStatus();
  return WithReason("NO_MODEL",
                    absl::FailedPreconditionError(
                        "no exercise has parameters yet; train the course on its responses with "
                        "`cogd train`, or import a bank with `cogd import --exercises`"));
}

v1::OverallScore DescribeScore(const OverallScore& score, const ReportingScale& reporting) {
  v1::OverallScore message;
  message.set_ability(score.ability.mean);
  message.set_standard_error(std::sqrt(score.ability.variance));
  message.set_scaled_score(reporting.scale.Outer(score.ability.mean));
  message.set_scaled_error(reporting.scale.unit * message.standard_error());
  message.set_answers(score.answer_count);
  message.set_unscored_answers(score.unscored_count);
  const std::vector<Level> levels = reporting.AllLevels();
  if (score.level) message.set_level(levels[*score.level].name);
  for (size_t level = 0; level < levels.size(); ++level) {
    v1::LevelProbability& chance = *message.add_level_probabilities();
    chance.set_level(levels[level].name);
    chance.set_probability(score.level_chances[level]);
  }
  return message;
}

void DescribePrecision(const Model& model, v1::GetPrecisionResponse& reply) {
  constexpr int kMinStudents = 5;
  constexpr int kPoints = 33;
  constexpr float kSpacing = 0.25;
  const BankSummary& bank = model.bank;
  if (bank.student_count >= kMinStudents) {
    reply.set_reliability(bank.reliability);
    reply.set_mean_ability(bank.cohort.origin);
    reply.set_ability_deviation(bank.cohort.unit);
  }
  Grid abilities;
  for (int point = 0; point < kGridSize; ++point) {
    abilities(point) = kSpacing * static_cast<float>(2 * point + 1 - kPoints) / 2;
  }
  Grid of_bank = Grid::Zero();
  Grid of_students = Grid::Zero();
  for (const Exercise& exercise : model.exercises) {
    ThrowIfCancelled();
    const BankEntry& entry = exercise.bank_entry;
    if (!entry.parameters) continue;
    const Grid information = StepChances<kGridSize>(entry.parameters, abilities).Information();
    if (!exercise.is_retired) of_bank += information;
    // An earlier term may have had more students.
    of_students +=
        static_cast<float>(std::min(entry.student_count, bank.student_count)) * information;
  }
  for (int point = 0; point < kPoints; ++point) {
    v1::InformationPoint& message = *reply.add_information();
    message.set_ability(abilities(point));
    message.set_bank_information(of_bank(point));
    message.set_test_information(bank.student_count > 0
                                     ? of_students(point) / static_cast<double>(bank.student_count)
                                     : of_bank(point));
    message.set_standard_error(1 / std::sqrt(std::max(message.test_information(), 1e-12)));
  }
}

std::vector<int> ExercisesWithOptions(const Model& model, bool flagged_only) {
  std::vector<std::tuple<double, std::string_view, int>> order;
  for (int number = 0; number < model.exercise_ids.size(); ++number) {
    const Exercise& exercise = model.exercises[number];
    const OptionStatistics* suspect = ClearestSuspect(exercise.options);
    if (exercise.options.empty() || (flagged_only && suspect == nullptr)) continue;
    order.emplace_back(suspect != nullptr ? -PreferenceOf(*suspect) : 0,
                       model.exercise_ids.ids()[number], number);
  }
  std::ranges::sort(order);
  const auto numbers = std::views::elements<2>(order);
  return {numbers.begin(), numbers.end()};
}

v1::ExerciseOptions DescribeOptions(const Model& model, int exercise) {
  const std::vector<OptionStatistics>& options = model.exercises[exercise].options;
  v1::ExerciseOptions message;
  message.set_exercise_id(model.exercise_ids.ids()[exercise]);
  if (const OptionStatistics* key = LikelyKey(options)) message.set_likely_key(key->choice);
  for (const OptionStatistics& option : options) {
    v1::ChosenOption& chosen = *message.add_options();
    chosen.set_choice(option.choice);
    chosen.set_student_count(option.student_count);
    chosen.set_share(option.share);
    for (const float share : option.shares_by_ability) chosen.add_shares_by_ability(share);
    chosen.set_correlation(option.correlation);
    chosen.set_is_key(option.is_key);
    chosen.set_suspect(IsSuspect(option));
  }
  return message;
}

absl::Status CheckComparable(const NamedGroup& reference, const NamedGroup& focal) {
  std::vector<std::string> in_both;
  std::ranges::set_intersection(reference.student_ids, focal.student_ids,
                                std::back_inserter(in_both));
  if (in_both.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the groups \"", reference.id, "\" and \"", focal.id,
                   "\" must have no student in common, but have ", in_both.size(), ", such as \"",
                   in_both[0], "\""));
}

void DescribeBias(const Model& model, const NamedGroup& reference, const NamedGroup& focal,
                  const SparseRows& scores, v1::MeasureBiasResponse& reply) {
  for (const ExerciseBias& bias :
       MeasureBias(model, scores, static_cast<int>(reference.student_ids.size()))) {
    v1::ExerciseBias& message = *reply.add_exercises();
    message.set_exercise_id(model.exercise_ids.ids()[bias.exercise]);
    message.set_ets_class(std::string(1, bias.ets_class));
    message.set_favoured_group_id(bias.ets_delta > 0 ? focal.id : reference.id);
    message.set_ets_delta(bias.ets_delta);
    message.set_standard_error(bias.standard_error);
    message.set_score_difference(bias.score_difference);
    message.set_chi_square(bias.chi_square);
    message.set_p_value(bias.p_value);
    message.set_adjusted_p_value(bias.adjusted_p_value);
    message.set_reference_count(bias.reference_count);
    message.set_focal_count(bias.focal_count);
  }
}

}  // namespace cogd
