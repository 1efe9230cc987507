#include "model/checks/bias.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>

#include "model/course/cancellation.h"
#include "model/course/sorting.h"
#include "model/items/step_chances.h"

namespace cogd {
namespace {

constexpr double kDeltasPerLogit = 2.35;
constexpr int kMinBiasStudents = 10;  // Of each group.

// By student, the ability at which their total of points is expected. On one paper it tells only
// the total, as the classical method asks, and it also compares students who had different
// exercises.
std::vector<double> AbilitiesByTotal(const Model& model, const SparseRows& scores) {
  constexpr float kPull = 0.1F;  // Towards 0, so that a perfect score has an ability too.
  const Grid abilities = Grid::LinSpaced(-8, 8);
  std::vector<std::optional<Grid>> expected(model.exercises.size());
  std::vector<double> by_student;
  for (int student = 0; student < scores.row_count(); ++student) {
    ThrowIfCancelled();
    Grid totals = kPull * abilities;
    double points = 0;
    for (const auto& [exercise, score] : scores.Row(student)) {
      const IrtParameters& parameters = model.exercises[exercise].bank_entry.parameters;
      std::optional<Grid>& own = expected[exercise];
      if (!own) own = StepChances<kGridSize>(parameters, abilities).Mean();
      totals += *own;
      points += std::round(100.0 * score * parameters.step_count());
    }
    points /= 100;
    const auto above = std::upper_bound(totals.begin() + 1, totals.end() - 1, points);
    by_student.push_back(static_cast<double>(above - totals.begin()) -
                         (*above - points) / (*above - above[-1]));
  }
  return by_student;
}

// By student. Each ability is a stratum if many share it, and otherwise neighbours are joined.
std::vector<int> Strata(const std::vector<double>& abilities) {
  constexpr size_t kJoinedStrata = 50;
  constexpr size_t kMinJoinedSize = 5;
  constexpr size_t kMaxExactStrata = 120;
  std::vector<double> distinct = abilities;
  SortWithoutRepeats(distinct);
  const bool is_exact = distinct.size() <= std::min(kMaxExactStrata, abilities.size() / 3);
  const size_t least = is_exact ? 1 : std::max(abilities.size() / kJoinedStrata, kMinJoinedSize);
  std::vector<int> order(abilities.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int student) { return abilities[student]; });
  std::vector<int> strata(abilities.size());
  for (size_t place = 1, first = 0; place < order.size(); ++place) {
    const bool is_new =
        place - first >= least && abilities[order[place]] != abilities[order[place - 1]];
    if (is_new) first = place;
    strata[order[place]] = strata[order[place - 1]] + (is_new ? 1 : 0);
  }
  return strata;
}

struct MatchedAnswer {
  int stratum;
  float score;
  int group;  // 1 for the focal one.

  auto operator<=>(const MatchedAnswer&) const = default;
};

// Sums over the strata of one exercise.
struct MantelSums {
  // By group: how far its students lead those of the other group, summed over the pairs in which
  // they do. The ratio of the two is the common odds ratio.
  Eigen::Array2d leads = Eigen::Array2d::Zero();
  double variance = 0;  // Of their difference, if the groups are alike.
  double pairs = 0;

  // `answers` are sorted.
  void AddStratum(std::span<const MatchedAnswer> answers) {
    const auto size = static_cast<double>(answers.size());
    Eigen::Array2d counts = Eigen::Array2d::Zero();
    Eigen::Array2d sums = counts;
    double squares = 0;
    for (const auto& [stratum, score, group] : answers) {
      leads(group) += (score * counts(1 - group) - sums(1 - group)) / size;
      ++counts(group);
      sums(group) += score;
      squares += double{score} * score;
    }
    if (counts.prod() == 0) return;
    variance += counts.prod() / (size * (size - 1)) * (squares - sums.sum() * sums.sum() / size);
    pairs += counts.prod() / size;
  }
};

std::optional<ExerciseBias> TestExercise(int exercise, int steps,
                                         std::vector<MatchedAnswer> answers) {
  const int64_t focal = std::ranges::count(answers, 1, &MatchedAnswer::group);
  const int64_t reference = std::ssize(answers) - focal;
  if (std::min(focal, reference) < kMinBiasStudents) return std::nullopt;
  std::ranges::sort(answers);
  MantelSums sums;
  for (auto first = answers.begin(); first != answers.end();) {
    const auto end = std::ranges::upper_bound(answers, first->stratum, {}, &MatchedAnswer::stratum);
    sums.AddStratum({std::exchange(first, end), end});
  }
  if (sums.variance < 1e-9) return std::nullopt;
  const double gap = sums.leads(1) - sums.leads(0);
  const double half_step = 0.5 / steps;
  if (sums.leads.minCoeff() < 1e-9) sums.leads += half_step;
  const double chi_square = std::pow(std::max(std::abs(gap) - half_step, 0.0), 2) / sums.variance;
  return ExerciseBias{
      .exercise = exercise,
      .ets_delta = kDeltasPerLogit * std::log(sums.leads(1) / sums.leads(0)),
      .standard_error = kDeltasPerLogit * std::sqrt(sums.variance / sums.leads.prod()),
      .score_difference = gap / sums.pairs,
      .chi_square = chi_square,
      .p_value = 2 * NormalCdf(-std::sqrt(chi_square)),
      .reference_count = reference,
      .focal_count = focal};
}

char EtsClass(const ExerciseBias& bias) {
  constexpr double kSignificance = 0.05;
  const double size = std::abs(bias.ets_delta);
  if (bias.adjusted_p_value >= kSignificance || size < 1) return 'A';
  return size >= 1.5 && size - kNormal95thPercentile * bias.standard_error > 1 ? 'C' : 'B';
}

}  // namespace

std::vector<ExerciseBias> MeasureBias(const Model& model, const SparseRows& scores,
                                      int reference_count) {
  const std::vector<int> strata = Strata(AbilitiesByTotal(model, scores));
  const SparseRows by_exercise = scores.Transposed(model.exercise_ids.size());
  std::vector<ExerciseBias> tested;
  for (int exercise = 0; exercise < by_exercise.row_count(); ++exercise) {
    ThrowIfCancelled();
    std::vector<MatchedAnswer> answers;
    for (const auto& [student, score] : by_exercise.Row(exercise)) {
      answers.push_back({strata[student], score, student < reference_count ? 0 : 1});
    }
    const int steps = model.exercises[exercise].bank_entry.parameters.step_count();
    if (const auto bias = TestExercise(exercise, steps, std::move(answers)))
      tested.push_back(*bias);
  }
  // Holm's correction.
  std::ranges::stable_sort(tested, {}, &ExerciseBias::p_value);
  double adjusted = 0;
  for (auto left = static_cast<double>(tested.size()); ExerciseBias& each : tested) {
    each.adjusted_p_value = adjusted = std::clamp(left-- * each.p_value, adjusted, 1.0);
    each.ets_class = EtsClass(each);
  }
  std::ranges::stable_sort(tested, std::greater(), [](const ExerciseBias& each) {
    return std::pair(each.ets_class, std::abs(each.ets_delta));
  });
  return tested;
}

}  // namespace cogd
