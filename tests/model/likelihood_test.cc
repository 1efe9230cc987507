#include <cmath>
#include <random>
#include <span>
#include <vector>

#include <gtest/gtest.h>

#include "model/items/logistic.h"
#include "model/items/site.h"
#include "model/student/posterior.h"
#include "model/student/student.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

template <typename Function>
double Derivative(const Function& function, double at) {
  constexpr double kStep = 1e-4;
  return (function(at + kStep) - function(at - kStep)) / (2 * kStep);
}

// The mean of `function` over a Gaussian, on a fine grid.
template <typename Function>
double MeanOnAGrid(const Function& function, Gaussian over) {
  double sum = 0;
  double total = 0;
  for (int step = -1000; step <= 1000; ++step) {
    const double weight = std::exp(-std::pow(step / 100.0, 2) / 2);
    sum += weight * function(over.mean + std::sqrt(over.variance) * step / 100);
    total += weight;
  }
  return sum / total;
}

double PlainChance(double logit) { return 1 / (1 + std::exp(-logit)); }

double PlainLogLikelihood(double score, double logit) {
  return -score * std::log1p(std::exp(-logit)) - (1 - score) * std::log1p(std::exp(logit));
}

TEST(Likelihood, SlopeAndInformationAreTheDerivativesOfTheValue) {
  for (const double score : {0.0, 0.3, 1.0}) {
    const auto value = [&](double logit) { return LogLikelihood(score, logit, Sigmoid(logit)); };
    const auto slope = [&](double logit) { return LogisticAt(logit).Slope(score); };
    for (int logit = -12; logit <= 12; ++logit) {
      EXPECT_NEAR(value(logit), PlainLogLikelihood(score, logit), 1e-12);
      EXPECT_NEAR(LogLoss(score, PlainChance(logit)), -value(logit), 1e-9);
      EXPECT_NEAR(slope(logit), Derivative(value, logit), 1e-8);
      EXPECT_NEAR(LogisticAt(1.0 * logit).information, -Derivative(slope, logit), 1e-8);
    }
  }
}

TEST(Likelihood, WithGuessingHasTheSlopeAndTheMeanCurvatureOfItsValue) {
  for (const double guess : {0.0, 0.25, 0.5}) {
    const auto at = [&](double logit) { return WithGuessing(LogisticAt(logit), guess); };
    const auto chance = [&](double logit) { return guess + (1 - guess) * PlainChance(logit); };
    for (int logit = -8; logit <= 8; ++logit) {
      EXPECT_NEAR(at(logit).chance, chance(logit), 1e-12);
      EXPECT_NEAR(Sigmoid(LogitWithGuessing(logit, guess)), chance(logit), 1e-12);
      const auto value = [&](double near) { return -LogLoss(0.7, chance(near)); };
      EXPECT_NEAR(at(logit).Slope(0.7), Derivative(value, logit), 1e-7);
      const auto mean_slope = [&](double near) { return at(near).Slope(chance(logit)); };
      EXPECT_NEAR(at(logit).information, -Derivative(mean_slope, logit), 1e-7);
    }
  }
}

TEST(Likelihood, RightAnswerThatMayBeAGuessRaisesProficiencyLess) {
  for (Model model : {EvenModel(4, 20), LearningModel()}) {
    const auto after_right = [&] {
      return Student(model, Observe(model, {{"k0-19", 1}})).Diagnose()[0].expected;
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
  const Eigen::ArrayXf values = LogLikelihood(0.25F, logits, all.chance);
  const Eigen::ArrayXf kappas = Kappa(logits.abs());
  for (int i = 0; i < logits.size(); ++i) {
    const double logit = logits(i);
    EXPECT_NEAR(all.chance(i) / LogisticAt(logit).chance, 1, 1e-5);
    EXPECT_NEAR(all.information(i) / LogisticAt(logit).information, 1, 1e-5);
    EXPECT_NEAR(values(i), PlainLogLikelihood(0.25, logit), 1e-4);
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
      EXPECT_NEAR(Sigmoid(ModeratedLogit(logit)), chance, 0.02) << variance;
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
    const Posterior with(model.population, all);
    const Gaussian expected =
        Posterior(model.population, std::span(all).subspan(1)).Ability(relevance);
    const Gaussian found = LeaveOneOut(with.Ability(relevance), with.sites().front()).Ability();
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
