#include "model/student/posterior.h"

#include <array>
#include <cmath>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "model/student/inverse.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

double LogisticCurve(double logit) { return 1 / (1 + std::exp(-logit)); }

// The true posterior over two dimensions, on a grid. It shares no code with Posterior.
class GridPosterior {
 public:
  GridPosterior(double correlation, const std::vector<Observation>& observations) {
    for (int row = -kReach; row <= kReach; ++row) {
      for (int column = -kReach; column <= kReach; ++column) {
        const std::array<double, 2> theta = {row * kStep, column * kStep};
        double weight = std::exp(
            -(theta[0] * theta[0] - 2 * correlation * theta[0] * theta[1] + theta[1] * theta[1]) /
            (2 * (1 - correlation * correlation)));
        for (const Observation& observation : observations) {
          const double chance = Chance(*observation.curve, theta);
          const double score = observation.score;
          weight *= std::pow(chance, score) * std::pow(1 - chance, 1 - score);
        }
        cells_.push_back({theta, weight});
      }
    }
  }

  static double Chance(const ResponseCurve& curve, const std::array<double, 2>& theta) {
    double ability = 0;
    for (const auto& [dimension, weight] : curve.relevance) ability += weight * theta[dimension];
    return LogisticCurve(curve.discrimination * ability - curve.difficulty);
  }

  template <typename Function>
  double Expect(const Function& function) const {
    double sum = 0;
    double total = 0;
    for (const Cell& cell : cells_) {
      sum += cell.weight * function(cell.theta);
      total += cell.weight;
    }
    return sum / total;
  }

 private:
  static constexpr int kReach = 30;
  static constexpr double kStep = 0.2;
  struct Cell {
    std::array<double, 2> theta;
    double weight;
  };
  std::vector<Cell> cells_;
};

// A leaf and the general ability, with one factor in common.
Population OneLeaf(double loading, double own_variance) {
  const FactorVector loadings = loading * FactorVector::Unit(0);
  return {{loadings, loadings}, {{.variance = own_variance}, {.variance = own_variance}}};
}

// `shares` are the first dimension's possible parts in an exercise's relevance.
void ExpectToMatchTheGrid(unsigned seed, const std::vector<double>& shares) {
  SCOPED_TRACE(seed);
  std::mt19937 random(seed);
  const double correlation = std::uniform_real_distribution<>(0, 0.85)(random);
  std::vector<ResponseCurve> curves(1 + seed);
  std::vector<Observation> observations;
  for (ResponseCurve& curve : curves) {
    const double share = shares[random() % shares.size()];
    if (share > 0) curve.relevance.push_back({0, share});
    if (share < 1) curve.relevance.push_back({1, 1 - share});
    curve.discrimination = std::uniform_real_distribution<>(0.5, 1.8)(random);
    curve.difficulty = std::normal_distribution<>()(random);
    observations.push_back({&curve, static_cast<double>(random() % 3) / 2});
  }
  const Population prior = OneLeaf(std::sqrt(correlation), 1 - correlation);
  const Belief posterior = Posterior(prior, observations);
  const GridPosterior grid(correlation, observations);

  for (const int dimension : {0, 1}) {
    const double mean = grid.Expect([&](auto theta) { return theta[dimension]; });
    const double variance =
        grid.Expect([&](auto theta) { return std::pow(theta[dimension] - mean, 2); });
    const Gaussian ability = posterior.Ability({{dimension, 1.0}});
    EXPECT_NEAR(ability.mean, mean, 0.005);
    EXPECT_NEAR(ability.variance / variance, 1, 0.025);
  }
  const ResponseCurve next{{{0, 0.3}, {1, 0.7}}, 1.4, -0.6};
  EXPECT_NEAR(next.ExpectedScore(posterior.Ability(next.relevance)),
              grid.Expect([&](auto theta) { return GridPosterior::Chance(next, theta); }), 0.002);
}

TEST(Posterior, MatchesNumericalIntegration) {
  for (unsigned seed = 0; seed < 25; ++seed) ExpectToMatchTheGrid(seed, {0, 0.5, 1});
}

TEST(Posterior, MatchesNumericalIntegrationOnADimensionThatNoAnswerTouches) {
  for (unsigned seed = 0; seed < 10; ++seed) ExpectToMatchTheGrid(seed, {1});
}

TEST(Posterior, IsThePriorWithoutAnswers) {
  const Population prior = OneLeaf(0.5, 1);
  const Gaussian ability = Posterior(prior, {}).Ability({{0, 0.5}, {1, 0.5}});
  EXPECT_EQ(ability.mean, 0);
  EXPECT_NEAR(ability.variance, (1.25 + 0.25 + 0.25 + 1.25) / 4, 1e-12);
}

TEST(Posterior, DoesNotDependOnTheOrderOfAnswers) {
  std::mt19937 random(1);
  const Model model = RandomModel(random);
  const std::vector<Observation> forward = Observe(model, RandomResponses(model, 20, random));
  const std::vector<Observation> backward(forward.rbegin(), forward.rend());
  EXPECT_NEAR(Posterior(model.population, forward).Ability({{2, 1.0}}).mean,
              Posterior(model.population, backward).Ability({{2, 1.0}}).mean, 1e-9);
}

TEST(Posterior, ConvergesOnThousandsOfSurprisingAnswers) {
  // With a = 4 and b = 12, half of the answers right means θ = 3.
  const ResponseCurve hard{{{0, 1.0}}, 4, 12};
  std::vector<Observation> observations(2500, {&hard, 1});
  observations.resize(5000, {&hard, 0});
  const Population prior = OneLeaf(0, 1);
  EXPECT_NEAR(Posterior(prior, observations).Ability(hard.relevance).mean, 3, 0.001);
}

TEST(Posterior, WholeMeanAndCovarianceAgreeWithEachAbility) {
  std::mt19937 random(1);
  const Model model = RandomModel(random);
  const Belief posterior =
      Posterior(model.population, Observe(model, RandomResponses(model, 4, random)));
  for (const Exercise& exercise : model.exercises) {
    Eigen::VectorXd r = Eigen::VectorXd::Zero(model.population.dimension_count());
    for (const auto& [dimension, weight] : exercise.curve.relevance) r(dimension) = weight;
    const Gaussian ability = posterior.Ability(exercise.curve.relevance);
    EXPECT_NEAR(r.dot(posterior.Mean().head(r.size())), ability.mean, 1e-12);
    EXPECT_NEAR(r.dot(posterior.Covariance().cast<double>() * r), ability.variance, 1e-5);
  }
}

TEST(Inverse, UndoesMatricesOfEverySmallSize) {
  std::mt19937 random(1);
  std::normal_distribution<> normal;
  for (int size = 1; size <= 34; ++size) {
    const Eigen::MatrixXd root =
        Eigen::MatrixXd::NullaryExpr(size, size + 2, [&] { return normal(random); });
    const Eigen::MatrixXd matrix = root * root.transpose();
    Eigen::MatrixXd inverse = matrix;
    Invert(inverse);
    EXPECT_TRUE((inverse * matrix).isIdentity(1e-9)) << size;
  }
}

}  // namespace
}  // namespace cogd
