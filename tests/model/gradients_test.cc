// The trainer's derivatives, against finite differences of what they are the derivatives of.

#include <cmath>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "model/training/fit/exercise_step.h"
#include "model/training/fit/fit_rates.h"
#include "model/training/fit/practice_evidence.h"
#include "tests/model/derivatives.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

// With chapters, styles, guessing, partial credit and carry-over.
Model ModelWithEverything(std::mt19937& random) {
  Model model = RandomModel(random);
  model.dynamics = {.rates = LearningModel().dynamics.rates, .typical_pause = 30};
  for (size_t number = 0; number < model.exercises.size(); ++number) {
    ResponseCurve& curve = model.exercises[number].curve;
    curve.carry_over = 0.3;
    if (number % 3 == 1) curve.guess = 0.25;
    if (number % 3 == 2) curve.family = Family::Named("partial_credit", {1.5});
  }
  return model;
}

TEST(Gradients, ByEveryRate) {
  using enum RateKind;
  std::mt19937 random(1);
  Model model = ModelWithEverything(random);
  std::vector<Observation> answers;
  int64_t time = 0;
  for (int answer = 0; answer < 60; ++answer) {
    time += int64_t{1} << (20 + random() % 18);
    answers.push_back(
        Observe(model, Response{model.exercise_ids.ids()[random() % 30],
                                static_cast<double>(random() % 3), 2, ResponseTime::Given(time)}));
  }
  const std::vector<AnswerSequence> students = {answers};
  const FreeRates all{{kStart, kChange, kPause, kScale}, {.learning = 0.2, .forgetting = 0.05}};
  const Quadratic<kJetSize> evidence = RateEvidence(model, all, students);
  for (int rate = 0; rate < std::ssize(kRateFields<>); ++rate) {
    const RateField<double>& field = kRateFields<>[rate];
    const auto value_at = [&](double units) {
      Model moved = model;
      double& own = moved.dynamics.rates.*field.member;
      own = field.may_be_negative ? own + units / 4 : own * std::exp(units);
      return RateEvidence(moved, all, students).value;
    };
    EXPECT_NEAR(evidence.slope(rate), Derivative(value_at, 0), 1e-6) << field.name;
    EXPECT_GT(std::abs(evidence.slope(rate)), 1e-5) << field.name;
  }
}

// A student's last answer has no later ones to be smoothed by, so its gradient is the forecast's.
TEST(Gradients, ByAnExercisesParametersWhileAbilityChanges) {
  std::mt19937 random(2);
  Model model = ModelWithEverything(random);
  for (const int last : {0, 1}) {
    std::vector<Observation> answers;
    for (const int number : {6, 7, 12, 13, 8, last}) {
      answers.push_back(
          {&model.exercises[number].curve, number % 2 == 0 ? 1.0 : 0.0, true, number});
    }
    ResponseCurve& curve = model.exercises[last].curve;
    curve.difficulty_variance = 0;
    PracticeEvidence evidence(model);
    evidence.AddStudent(model, answers);
    const Quadratic<kCurveSize>& found = evidence.curves[last];
    const CurveVector slope = found.slope - found.information * ParametersOf(curve);
    int place = 0;
    for (double* parameter :
         {&curve.difficulty, &curve.discrimination, &curve.carry_over, &curve.style.at(0),
          &curve.style.at(1), &curve.style.at(2), &curve.style.at(3)}) {
      const double before = *parameter;
      const auto value_at = [&](double trial) {
        *parameter = trial;
        return -PracticeEvidence(model).AddStudent(model, answers);
      };
      EXPECT_NEAR(slope(place), Derivative(value_at, before), 1e-6) << place;
      *parameter = before;
      ++place;
    }
  }
}

TEST(Gradients, ByAFamilysParameters) {
  ResponseCurve curve{.discrimination = 1.3,
                      .difficulty = 0.4,
                      .family = Family::Named("partial_credit", {0.4, 2.5, 1})};
  std::mt19937 random(3);
  StepCounts counts(curve.family);
  for (int answer = 0; answer < 50; ++answer) {
    counts.Add({std::normal_distribution<>()(random), 0.2}, static_cast<double>(random() % 9) / 8);
  }
  const Eigen::VectorXd slope = counts.Evidence(curve).slope;
  std::vector<double>& weights = curve.family.parameters;
  int place = 0;
  for (double* parameter :
       {&curve.difficulty, &curve.discrimination, &weights.at(0), &weights.at(1), &weights.at(2)}) {
    const double before = *parameter;
    const auto value_at = [&](double step) {
      *parameter = place < 2 ? before + step : before * std::exp(step);
      return counts.Evidence(curve).value;
    };
    EXPECT_NEAR(slope(place), Derivative(value_at, 0), 1e-5) << place;
    *parameter = before;
    ++place;
  }
}

}  // namespace
}  // namespace cogd
