#include "model/gate/plain_irt.h"

#include <algorithm>
#include <cmath>

#include "model/likelihood/guessing.h"

namespace cogd {
namespace {

constexpr int kIterations = 30;
constexpr double kMaxStep = 1;

Gaussian Sum(Gaussian first, Gaussian second) {
  return {first.mean + second.mean, first.variance + second.variance};
}

// One Newton step for the term of each row, with those of the columns held still.
void Step(const SparseRows& scores, const std::vector<Gaussian>& columns, Gaussian prior,
          std::vector<Gaussian>& rows) {
  for (int row = 0; row < scores.row_count(); ++row) {
    double slope = (prior.mean - rows[row].mean) / prior.variance;
    double curvature = 1 / prior.variance;
    for (const auto& [column, score] : scores.Row(row)) {
      const Likelihood<double> likelihood = Integrate(Sum(rows[row], columns[column]));
      slope += likelihood.Slope(score);
      curvature += likelihood.information;
    }
    rows[row] = {rows[row].mean + std::clamp(slope / curvature, -kMaxStep, kMaxStep),
                 1 / curvature};
  }
}

// The distribution of the terms, as if there were one more from N(0, 1).
Gaussian Population(const std::vector<Gaussian>& terms) {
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
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    Step(by_exercise, abilities_, typical_easiness_, easiness_);
    typical_ability_.variance = Population(abilities_).variance;
    Step(data.scores, easiness_, typical_ability_, abilities_);
    typical_easiness_ = Population(easiness_);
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
  for (const Response& answer : answers) {
    const Gaussian logit = Sum(ability, EasinessOf(exercises.Find(answer.exercise)));
    scores.push_back(Integrate(logit).chance);
    const Innovation news = InnovationOf(logit, answer.Fraction(), 0);
    // In this form the variance stays positive, however wide the population is.
    ability.variance /= 1 + news.information * ability.variance;
    ability.mean += news.slope * ability.variance;
  }
  return scores;
}

}  // namespace cogd
