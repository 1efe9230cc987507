#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <vector>

#include <gtest/gtest.h>

#include "model/items/answer_batch.h"
#include "model/items/site.h"
#include "model/student/posterior.h"
#include "model/student/student.h"
#include "tests/model/derivatives.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

double PlainChance(double logit) { return 1 / (1 + std::exp(-logit)); }

double PlainLogLikelihood(double score, double logit) {
  return -score * std::log1p(std::exp(-logit)) - (1 - score) * std::log1p(std::exp(logit));
}

Family ThreeSteps() { return Family::Named("partial_credit", {0.4, 4.9}); }

// It shares no code with the family.
double StepChance(int step, double logit) {
  const Eigen::Array4d weights(2, 0.4, 4.9, 0.5);  // The mean score is a half.
  const Eigen::Array4d scores = Eigen::Array4d::LinSpaced(0, 1);
  const double mean = (weights * scores).sum() / weights.sum();
  const double variance = (weights * (scores - mean).square()).sum() / weights.sum();
  const Eigen::Array4d chances = weights * (logit * scores / (4 * variance)).exp();
  return chances(step) / chances.sum();
}

TEST(Likelihood, FractionHasTheSlopeAndTheMeanCurvatureOfItsValue) {
  for (const double guess : {0.0, 0.25, 0.5}) {
    const auto at = [&](double logit, double score) {
      return Scoring{guess}.Terms(LogisticAt(logit), score);
    };
    const auto chance = [&](double logit) { return guess + (1 - guess) * PlainChance(logit); };
    for (int logit = -8; logit <= 8; ++logit) {
      EXPECT_NEAR(at(logit, 0).expected, chance(logit), 1e-12);
      EXPECT_NEAR(LogLoss(0.7, PlainChance(logit)), -PlainLogLikelihood(0.7, logit), 1e-9);
      const auto value = [&](double near) { return -LogLoss(0.7, chance(near)); };
      EXPECT_NEAR(at(logit, 0.7).slope, Derivative(value, logit), 1e-7);
      const auto mean_slope = [&](double near) { return at(near, chance(logit)).slope; };
      EXPECT_NEAR(at(logit, 0).information, -Derivative(mean_slope, logit), 1e-7);
    }
  }
}

TEST(Likelihood, PartialCreditHasTheSlopeAndTheMeanCurvatureOfItsValue) {
  const Family family = ThreeSteps();
  for (const double guess : {0.0, 0.25}) {
    for (int logit = -6; logit <= 6; ++logit) {
      const auto right = [&](double near) {
        return Logit(guess + (1 - guess) * PlainChance(near));
      };
      const auto at = [&](double score) {
        return Scoring{guess, &family}.Terms(LogisticAt(1.0 * logit), score);
      };
      double expected = 0;
      double information = 0;
      for (int step = 0; step <= 3; ++step) {
        const auto value = [&](double near) { return std::log(StepChance(step, right(near))); };
        const double slope = Derivative(value, logit);
        EXPECT_NEAR(at(step / 3.0).slope, slope, 1e-5);
        EXPECT_NEAR(family.LogLikelihood(std::exp(right(logit)), step / 3.0), value(logit), 1e-9);
        expected += std::exp(value(logit)) * step / 3;
        information += std::exp(value(logit)) * slope * slope;
      }
      EXPECT_NEAR(at(0).expected, expected, 1e-6);
      EXPECT_NEAR(at(0).information, information, 1e-5);
      EXPECT_NEAR(at(0.5).slope, (at(1 / 3.0).slope + at(2 / 3.0).slope) / 2, 1e-9);
    }
  }
}

TEST(Likelihood, NoFamilyOverflowsOrTakesMoreThanTheWholeVariance) {
  for (const double weight : {1e-4, 1.0, 1e4}) {
    for (const size_t count : {1, kMaxScoreSteps - 1}) {
      const Family family = Family::Named("partial_credit", std::vector<double>(count, weight));
      for (const Gaussian logit : {Gaussian{-800, 0.01}, {0, 0.01}, {0, 50}, {3, 2}, {800, 50}}) {
        const ScoreTerms<double> innovation = InnovationOf({0, &family}, logit, 1);
        EXPECT_TRUE(std::isfinite(innovation.slope) && innovation.slope > -1e-9 &&
                    innovation.information > -1e-9);
        EXPECT_LT(innovation.information * logit.variance, 1);
      }
    }
  }
}

TEST(Likelihood, OutlyingScoreMovesTheFilterByTwoLogitsAtMost) {
  std::vector<double> weights(19, 0.1);
  std::fill(weights.begin() + 7, weights.begin() + 12, 100);
  const Family family = Family::Named("partial_credit", weights);
  EXPECT_NEAR(InnovationOf({0, &family}, Gaussian{0, 1}, 0).slope, -2, 1e-9);
}

TEST(Families, PartialCreditIsForAFewStepsAndNotForFractions) {
  const auto steps = [](const ScoreCounts& counts) {
    const Family family = Family::For(counts);
    return family ? family.CountSteps() : 0;
  };
  EXPECT_EQ(steps({{0, 500}, {100, 500}}), 0);
  EXPECT_EQ(steps({{0, 500}, {50, 3}, {100, 500}}), 0);
  EXPECT_EQ(steps({{0, 50}, {50, 30}, {100, 50}}), 2);
  EXPECT_EQ(steps({{0, 50}, {33, 30}, {67, 30}, {90, 1}}), 3);
  EXPECT_EQ(steps({{13, 20}, {38, 20}, {62, 20}}), 8);
  EXPECT_EQ(steps({{30, 20}, {70, 20}, {100, 20}}), 10);
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    ScoreCounts counts;
    for (int answer = 0; answer < 10 + trial; ++answer) ++counts[static_cast<int>(random() % 101)];
    EXPECT_EQ(steps(counts), 0);
  }
}

TEST(Families, TenOfTenTellsMoreThanOneOfOne) {
  for (Model model : {EvenModel(4, 20), LearningModel()}) {
    const auto after = [&](double score) {
      const std::vector<Response> answers = {{"k0-10", score, 10}};
      return Student(model, answers).Diagnose()[0];
    };
    const auto gain = [&] {
      return SelectNext(model, {.constraints = {.pool = ExerciseIds{"k0-10"}}})
          .picks.at(0)
          .expected_gain;
    };
    const Proficiency as_one = after(10);
    const double gain_as_one = gain();
    model.exercises[10].curve.family =
        Family::Named("partial_credit", {10, 45, 120, 210, 252, 210, 120, 45, 10});
    EXPECT_GT(after(10).expected, as_one.expected + 0.05);
    EXPECT_GT(gain(), 1.5 * gain_as_one);
    for (int score = 0; score < 10; ++score)
      EXPECT_LT(after(score).expected, after(score + 1).expected);
  }
}

TEST(AnswerBatch, HasTheDerivativesOfItsLossesByDifficultyAndDiscrimination) {
  const Eigen::ArrayXf mean = Eigen::ArrayXf::Constant(1, 0.8);
  const Eigen::ArrayXf variance = Eigen::ArrayXf::Constant(1, 0.6);
  for (ResponseCurve curve :
       {ResponseCurve{.difficulty_variance = 0.3}, {.guess = 0.25}, {.family = ThreeSteps()}}) {
    const auto weigh = [&](double b, double a) {
      curve.difficulty = b;
      curve.discrimination = a;
      AnswerBatch batch(1);
      batch.Set(0, curve, 1 / 3.0F);
      return batch.Weigh(mean, variance, true);
    };
    Quadratic<2> sum;
    weigh(-0.5, 1.4).AddTo(sum, 0);
    EXPECT_NEAR(sum.slope(0),
                -Derivative([&](double b) { return weigh(b, 1.4).losses(0); }, -0.5, 0.01), 1e-3);
    EXPECT_NEAR(sum.slope(1),
                -Derivative([&](double a) { return weigh(-0.5, a).losses(0); }, 1.4, 0.01), 1e-3);
  }
}

TEST(Likelihood, RightAnswerThatMayBeAGuessRaisesProficiencyLess) {
  for (Model model : {EvenModel(4, 20), LearningModel()}) {
    const auto after_right = [&] {
      return Student(model, std::vector<Response>{{"k0-19", 1}}).Diagnose()[0].expected;
    };
    const double known = after_right();
    model.exercises[19].curve.guess = 0.25;
    EXPECT_LT(after_right(), known - 0.05);
    EXPECT_GT(model.exercises[19].curve.ExpectedScore({-50, 1}), 0.249);
  }
}

TEST(Likelihood, ArraysAgreeWithSingleNumbersFarIntoTheTails) {
  const Eigen::ArrayXf logits = Eigen::ArrayXf::LinSpaced(101, -50, 50);
  const Logistic<Eigen::ArrayXf> all = LogisticAt(logits);
  const Eigen::ArrayXf kappas = Kappa(logits.abs());
  for (int i = 0; i < logits.size(); ++i) {
    const double logit = logits(i);
    EXPECT_NEAR(all.chance(i) / LogisticAt(logit).chance, 1, 1e-5);
    EXPECT_NEAR(all.information(i) / LogisticAt(logit).information, 1, 1e-5);
    EXPECT_NEAR(kappas(i), Kappa(std::abs(logit)), 1e-6);
  }
}

TEST(Likelihood, ExpectationsMatchAFineGridUpToAVarianceOfFifty) {
  const auto information = [](double logit) { return PlainChance(logit) * PlainChance(-logit); };
  for (const double variance : {0.0, 0.1, 1.0, 2.5, 3.0, 3.3, 3.7, 4.0, 8.0, 16.0, 36.0, 50.0}) {
    for (int step = -16; step <= 16; ++step) {
      const Gaussian logit{step / 2.0, variance};
      const double chance = MeanOnAGrid(PlainChance, logit);
      EXPECT_NEAR(Integrate(logit).chance, chance, 2e-4) << variance;
      EXPECT_NEAR(Integrate(logit).information / MeanOnAGrid(information, logit), 1, 0.004)
          << variance;
      EXPECT_NEAR(Sigmoid(Kappa(variance) * logit.mean), chance, 0.02) << variance;
    }
  }
}

TEST(Likelihood, ExpectedInformationIsTheDerivativeOfTheExpectedChance) {
  for (const double variance : {0.5, 3.5, 50.0}) {
    const auto chance = [&](double mean) { return Integrate({mean, variance}).chance; };
    for (int mean = -8; mean <= 8; ++mean) {
      EXPECT_NEAR(Integrate({1.0 * mean, variance}).information, Derivative(chance, mean), 1e-8);
    }
  }
}

TEST(Site, HasTheDerivativesOfTheExpectedLogLikelihood) {
  const ResponseCurve curve{.discrimination = 3, .difficulty = 0.7};
  for (const Gaussian ability : {Gaussian{0.2, 0.1}, Gaussian{-1, 2}, Gaussian{1.5, 5}}) {
    const auto value = [&](double mean) {
      return MeanOnAGrid([](double at) { return PlainLogLikelihood(0.75, 3 * at - 0.7); },
                         {mean, ability.variance});
    };
    const auto slope = [&](double mean) { return Derivative(value, mean); };
    const Site site = SiteAt(curve, 0.75, ability);
    EXPECT_NEAR(site.shift - site.precision * ability.mean, slope(ability.mean), 1e-4);
    EXPECT_NEAR(site.precision, -Derivative(slope, ability.mean), 1e-4);
  }
}

TEST(LeaveOneOut, UndoesASiteExactly) {
  const Gaussian prior{0.4, 1.5};
  const Site site{0.8, -1.1};
  const double variance = 1 / (1 / prior.variance + site.precision);
  const Gaussian posterior{variance * (prior.mean / prior.variance + site.shift), variance};
  EXPECT_NEAR(LeaveOneOut(posterior, site).Ability().mean, prior.mean, 1e-12);
  EXPECT_NEAR(LeaveOneOut(posterior, site).Ability().variance, prior.variance, 1e-12);
}

TEST(LeaveOneOut, IsCloseToAPosteriorWithoutTheAnswer) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    const Model model = RandomModel(random);
    const std::vector<Observation> all = Observe(model, RandomResponses(model, 30, random));
    const Relevance& relevance = all.front().curve->relevance;
    std::vector<Gaussian> left_out;
    Posterior(model.population, all, Styles::kIgnored, &left_out);
    const Gaussian expected =
        Posterior(model.population, std::span(all).subspan(1)).Ability(relevance);
    const Gaussian found = left_out.front();
    EXPECT_NEAR(found.mean, expected.mean, 0.2 * std::sqrt(expected.variance)) << seed;
  }
}

TEST(LeaveOneOut, StaysFiniteWhereASiteClaimsAllOfThePrecision) {
  const Gaussian without = LeaveOneOut({1, 0.5}, {2, 1}).Ability();
  EXPECT_TRUE(std::isfinite(without.mean) && std::isfinite(without.variance));
  EXPECT_GT(without.variance, 0.5);
}

}  // namespace
}  // namespace cogd
