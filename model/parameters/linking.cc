#include "model/parameters/linking.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "model/items/quadratic.h"
#include "model/items/step_chances.h"

namespace cogd {

// Finds the scale under which the outer curves explain best what the inner ones expect of the
// cohort, by Fisher scoring. This weighs each exercise by what it tells, as anchors are weighed.
LinearScale LinkScales(std::span<const CommonExercise> common, LinearScale cohort) {
  constexpr int kRounds = 12;
  constexpr int kPlainRounds = 6;       // Outliers show only once the scales are near.
  constexpr double kOutlyingGap = 0.6;  // In logits. An exercise that far off has half its weight.
  constexpr double kMinUnit = 0.1;
  const FewAbilities standard = NormalNodes();
  const FewAbilities weights = NormalWeights();
  const auto at = [&](LinearScale scale) -> FewAbilities {
    return static_cast<float>(scale.origin) + static_cast<float>(scale.unit) * standard;
  };
  LinearScale outer_cohort = cohort;
  for (int round = 0; round < kRounds && !common.empty(); ++round) {
    Quadratic<2> sum;
    sum.information.setIdentity();  // It only steadies the steps.
    for (const auto& [inner, outer, weight] : common) {
      const StepChances<kFewAbilities> chances(*outer, at(outer_cohort));
      const FewAbilities slopes = chances.Slope(
          StepChances<kFewAbilities>(*inner, at(cohort)).Mean() / inner->step_count());
      const FewAbilities information = chances.Information();
      const double gap =
          outer->discrimination * (weights * slopes).sum() / (weights * information).sum();
      const double share = round < kPlainRounds ? 1 : 1 / (1 + std::pow(gap / kOutlyingGap, 4));
      for (int node = 0; node < kFewAbilities; ++node) {
        const double own = share * weight * weights(node);
        sum.Add(own * slopes(node), own * information(node), {1, standard(node)});
      }
    }
    const Eigen::Vector2d step = sum.NewtonStep(1);
    outer_cohort = {outer_cohort.origin + step(0), std::max(outer_cohort.unit + step(1), kMinUnit)};
  }
  return outer_cohort.Outer(cohort.Inverse());
}

void RescaleBank(LinearScale scale, Model& model) {
  for (Exercise& exercise : model.exercises) {
    BankEntry& entry = exercise.bank_entry;
    entry.parameters = scale.Outer(std::move(entry.parameters));
    entry.errors = LinearScale{0, scale.unit}.Outer(std::move(entry.errors));
  }
  model.bank.cohort = scale.Outer(model.bank.cohort);
  if (model.bank.theta) model.bank.theta = scale.Outer(*model.bank.theta);
}

void KeepBankScale(const Model& previous, Model& next) {
  constexpr double kStudentsToHold = 100;
  if (next.bank.theta) return;
  std::vector<CommonExercise> common;
  double most_before = 0;
  double most_now = 0;
  for (int number = 0; number < next.exercise_ids.size(); ++number) {
    const BankEntry& now = next.exercises[number].bank_entry;
    const BankEntry& before = previous.FindExercise(next.exercise_ids.ids()[number]).bank_entry;
    if (!now.errors || before.student_count == 0) continue;
    const auto count_before = static_cast<double>(before.student_count);
    const auto count_now = static_cast<double>(now.student_count);
    common.push_back({&now.parameters, &before.parameters, 1 / (1 / count_before + 1 / count_now)});
    most_before = std::max(most_before, count_before);
    most_now = std::max(most_now, count_now);
  }
  if (common.empty()) return;
  const LinearScale link = LinkScales(common, next.bank.cohort);
  const double kept = std::min(most_before / std::min(most_now, kStudentsToHold), 1.0);
  RescaleBank({kept * link.origin, std::pow(link.unit, kept)}, next);
}

}  // namespace cogd
