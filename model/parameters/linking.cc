#include "model/parameters/linking.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace cogd {
namespace {

// Unlike a difficulty, it is well known even where the discrimination is near 0.
double MeanIntercept(const IrtParameters& parameters) {
  return parameters.discrimination * std::reduce(parameters.steps.begin(), parameters.steps.end()) /
         parameters.step_count();
}

}  // namespace

// Matches the mean discriminations and intercepts, with Cauchy's weights against outliers.
LinearScale LinkScales(std::span<const CommonExercise> common) {
  constexpr int kRounds = 4;
  constexpr double kOutlyingGap = 0.3;  // In logits. An exercise that far off has half its weight.
  LinearScale scale;
  for (int round = 0; round < kRounds; ++round) {
    double inner_slopes = 0;
    double outer_slopes = 0;
    double gaps = 0;
    for (const auto& [inner, outer, weight] : common) {
      const double gap = MeanIntercept(*outer) - MeanIntercept(*inner);
      const double miss = round == 0 ? 0 : gap - outer->discrimination * scale.origin;
      const double share = weight / (1 + std::pow(miss / kOutlyingGap, 2));
      inner_slopes += share * inner->discrimination;
      outer_slopes += share * outer->discrimination;
      gaps += share * gap;
    }
    if (outer_slopes > 0) scale = {gaps / outer_slopes, inner_slopes / outer_slopes};
  }
  return scale;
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
  const LinearScale link = LinkScales(common);
  const double kept = std::min(most_before / std::min(most_now, kStudentsToHold), 1.0);
  RescaleBank({kept * link.origin, std::pow(link.unit, kept)}, next);
}

}  // namespace cogd
