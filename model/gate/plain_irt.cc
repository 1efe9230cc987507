#include "model/gate/plain_irt.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include "model/course/shards.h"
#include "model/items/scoring.h"

namespace cogd {
namespace {

constexpr int kMaxIterations = 30;
constexpr double kTolerance = 0.01;  // Of the root mean square of a step.
constexpr double kMaxStep = 1;
constexpr int64_t kBatchSize = 2048;

Gaussian Sum(Gaussian first, Gaussian second) {
  return {first.mean + second.mean, first.variance + second.variance};
}

// One Newton step for the term of each row, with those of the columns held still. Returns its root
// mean square.
double Step(const SparseRows& scores, const std::vector<Gaussian>& columns, Gaussian prior,
            std::vector<Gaussian>& rows) {
  double squares = 0;
  for (const auto [first_row, end_row] : Shards(scores, {0, scores.row_count()}, kBatchSize)) {
    const int64_t first = scores.starts[first_row];
    Eigen::ArrayXf means(scores.starts[end_row] - first);
    Eigen::ArrayXf variances(means.size());
    Eigen::Index at = 0;
    for (int row = first_row; row < end_row; ++row) {
      for (const Entry& answer : scores.Row(row)) {
        const Gaussian logit = Sum(rows[row], columns[answer.column]);
        means(at) = static_cast<float>(logit.mean);
        variances(at++) = static_cast<float>(logit.variance);
      }
    }
    const Logistic<Eigen::ArrayXf> likelihood = Moderate(means, variances);
    at = 0;
    for (int row = first_row; row < end_row; ++row) {
      double slope = (prior.mean - rows[row].mean) / prior.variance;
      double curvature = 1 / prior.variance;
      for (const Entry& answer : scores.Row(row)) {
        slope += answer.value - likelihood.chance(at);
        curvature += likelihood.information(at++);
      }
      const double step = std::clamp(slope / curvature, -kMaxStep, kMaxStep);
      rows[row] = {rows[row].mean + step, 1 / curvature};
      squares += step * step;
    }
  }
  return std::sqrt(squares / scores.row_count());
}

// The distribution of the terms, as if there were one more from N(0, 1).
Gaussian DistributionOf(const std::vector<Gaussian>& terms) {
  const auto count = static_cast<double>(terms.size() + 1);
  Gaussian population{0, 1 / count};
  for (const Gaussian& term : terms) population.mean += term.mean / count;
  for (const Gaussian& term : terms) {
    population.variance += (std::pow(term.mean - population.mean, 2) + term.variance) / count;
  }
  return population;
}

}  // namespace

PlainIrt::PlainIrt(const DataSet& data)
    : abilities_(data.students.size(), {0, 1}), easiness_(data.exercises.size(), {0, 1}) {
  const SparseRows by_exercise = data.scores.Transposed(data.exercises.size());
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    const double exercises_step = Step(by_exercise, abilities_, typical_easiness_, easiness_);
    typical_ability_.variance = DistributionOf(abilities_).variance;
    const double students_step = Step(data.scores, easiness_, typical_ability_, abilities_);
    typical_easiness_ = DistributionOf(easiness_);
    if (std::max(exercises_step, students_step) < kTolerance) break;
  }
}

double PlainIrt::ExpectedScore(int student, std::optional<int> exercise) const {
  return Integrate(Sum(abilities_[student], EasinessOf(exercise))).chance;
}

std::vector<double> PlainIrt::PredictForward(std::span<const Response> answers,
                                             const IdIndex& exercises) const {
  std::vector<double> scores;
  scores.reserve(answers.size());
  Gaussian ability = typical_ability_;
  std::map<std::string_view, std::pair<int, double>> pools;  // Attempts, and their mean score.
  for (const Response& answer : answers) {
    const Gaussian logit = Sum(ability, EasinessOf(exercises.Find(answer.exercise)));
    scores.push_back(Integrate(logit).chance);
    // A repeat only moves the score of an answer that has been taken in, which adds no information.
    auto& [attempts, mean] = pools[answer.exercise];
    ScoreTerms<double> innovation{.slope = (answer.Fraction() - mean) / ++attempts,
                                  .information = 0};
    mean += innovation.slope;
    if (attempts == 1) innovation = InnovationOf({}, logit, answer.Fraction());
    // In this form the variance stays positive, however wide the population is.
    ability.variance /= 1 + innovation.information * ability.variance;
    ability.mean += innovation.slope * ability.variance;
  }
  return scores;
}

}  // namespace cogd
