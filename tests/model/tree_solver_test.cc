#include "model/student/tree_solver.h"

#include <random>
#include <string>
#include <vector>

#include <Eigen/LU>
#include <gtest/gtest.h>

#include "model/student/filter.h"
#include "model/student/posterior.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

// A tree of random shape, with exercises on up to three leaves, some with styles.
class RandomForest : public ::testing::TestWithParam<unsigned> {
 protected:
  RandomForest() {
    std::vector<Concept> concepts;
    for (int node = 0; node < 25; ++node) {
      const bool has_parent = node > 0 && Below(4) > 0;
      concepts.push_back({std::to_string(node), has_parent ? std::to_string(Below(node)) : ""});
    }
    model.tree = ConceptTree(concepts);
    model.population = Population::Prior(model.tree);
    for (FactorVector& own : model.population.loadings) {
      own += 0.3 * FactorVector::NullaryExpr([&] { return Normal(); });
    }
    for (Population::Part& part : model.population.parts) part.variance *= std::exp(Normal());
    const int size = model.population.dimension_count();
    dense = Eigen::MatrixXd::Identity(size + kStyleCount, size + kStyleCount);
    dense.topLeftCorner(size, size) = CovarianceOf(model.population);
    mean = Eigen::VectorXd::Zero(dense.rows());
    for (ResponseCurve& curve : curves) curve.relevance = DrawRelevance();
  }

  int Below(int end) { return static_cast<int>(random() % end); }
  double Normal() { return std::normal_distribution<>()(random); }

  Relevance DrawRelevance() {
    const int size = model.population.dimension_count();
    Relevance relevance = {{Below(size), 0.6}};
    if (Below(3) == 0)
      relevance.push_back({(relevance[0].dimension + 1 + Below(size - 1)) % size, 0.4});
    return relevance;
  }

  std::vector<Observation> ObserveAll() {
    std::vector<Observation> observations;
    observations.reserve(curves.size());
    for (const ResponseCurve& curve : curves) observations.push_back({&curve, 1.0 * Below(2)});
    return observations;
  }

  // Of r · θ + v · φ / a.
  Eigen::VectorXd WeightsOf(const ResponseCurve& curve) const {
    Eigen::VectorXd weights = Eigen::VectorXd::Zero(dense.rows());
    for (const auto& [dimension, weight] : curve.relevance) weights(dimension) += weight;
    weights.tail<kStyleCount>() = Eigen::Vector4d::Map(curve.style.data()) / curve.discrimination;
    return weights;
  }

  void ExpectDense(Gaussian found, const ResponseCurve& curve) const {
    const Eigen::VectorXd weights = WeightsOf(curve);
    EXPECT_NEAR(found.mean, weights.dot(mean), 1e-8);
    EXPECT_NEAR(found.variance, weights.dot(dense * weights), 1e-8);
  }

  void ExpectDense(const Belief& belief) {
    for (int query = 0; query < 20; ++query) {
      const ResponseCurve curve{
          .relevance = DrawRelevance(), .discrimination = 1.5, .style = {Normal(), 0, Normal()}};
      ExpectDense(belief.Ability(curve, Styles::kUsed), curve);
    }
    EXPECT_LT((belief.Mean() - mean).norm(), 1e-8);
    const int size = model.population.dimension_count();
    EXPECT_TRUE(belief.Covariance().cast<double>().isApprox(dense.topLeftCorner(size, size), 1e-4));
    const std::vector<Gaussian> by_node = belief.MeanAbilities(model.tree);
    for (int node = 0; node < model.tree.node_count(); ++node) {
      ExpectDense(by_node[node], {EvenRelevance(model.tree.LeavesUnder(node))});
    }
  }

  std::mt19937 random{GetParam()};
  Model model;
  // The textbook belief about θ and the styles, with its whole covariance.
  Eigen::VectorXd mean;
  Eigen::MatrixXd dense;
  std::vector<ResponseCurve> curves = std::vector<ResponseCurve>(GetParam() + 1);
};

TEST_P(RandomForest, EliminationEqualsTheDenseSolution) {
  for (ResponseCurve& curve : curves) {
    if (GetParam() % 2 == 1) curve.style[Below(kStyleCount)] = Normal();
  }
  std::vector<Site> sites;
  Eigen::MatrixXd precision = dense.inverse();
  for (const ResponseCurve& curve : curves) {
    const Site site = sites.emplace_back(std::exp(Normal()), Normal());
    precision += site.precision * WeightsOf(curve) * WeightsOf(curve).transpose();
    mean += site.shift * WeightsOf(curve);
  }
  dense = precision.inverse();
  mean = (dense * mean).eval();
  TreeSolver tree(model.population, Styles::kUsed);
  tree.Reset(ObserveAll());
  tree.Solve(sites);
  for (size_t i = 0; i < sites.size(); ++i) ExpectDense(tree.AbilityOn(i), curves[i]);
  ExpectDense(tree.belief());
}

TEST_P(RandomForest, FilterThatStandsStillIsTheTextbookFilterOnTheSamePrior) {
  for (ResponseCurve& curve : curves) {
    curve.relevance = {{curve.relevance[0].dimension, 1}};
    curve.discrimination = std::exp(Normal() / 2);
    curve.style[Below(kStyleCount)] = Normal();
  }
  Filter filter(model, Styles::kUsed);
  for (const Observation& answer : ObserveAll()) {
    const Eigen::VectorXd weights = WeightsOf(*answer.curve);
    const Gaussian logit = answer.curve->Logit({weights.dot(mean), weights.dot(dense * weights)});
    const Forecast forecast = filter.Add(answer);
    EXPECT_NEAR(forecast.logit.mean, logit.mean, 1e-8);
    EXPECT_NEAR(forecast.logit.variance, logit.variance, 1e-8);
    const ScoreTerms<double> innovation = InnovationOf({}, logit, answer.score);
    const Eigen::VectorXd link = answer.curve->discrimination * dense * weights;
    mean += innovation.slope * link;
    dense -= innovation.information * link * link.transpose();
  }
  ExpectDense(filter.BeliefAt({}));
  ExpectDense(filter.LastingAbility(0), {{{0, 1.0}}});
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomForest, ::testing::Values(0, 3, 8, 15, 24, 41));

TEST(TreeSolver, AnswersBeyondTheCoreStillMoveTheirConcepts) {
  constexpr int kLeaves = 2000;
  const Model model = EvenModel(kLeaves, 2);
  std::vector<ResponseCurve> curves(kLeaves);
  std::vector<Observation> observations;
  for (int leaf = 0; leaf < kLeaves; ++leaf) {
    curves[leaf].relevance = {{leaf, 0.5}, {(leaf + 2) % kLeaves, 0.5}};
    observations.push_back({&curves[leaf], leaf % 2 == 0 ? 1.0 : 0.0});
  }
  const std::vector<Gaussian> abilities =
      Posterior(model.population, observations).MeanAbilities(model.tree);
  // The first leaves are in the core, and so exact.
  EXPECT_GT(abilities[10].mean, 0.15);
  EXPECT_NEAR(abilities[1500].mean, abilities[10].mean, 0.02);
  EXPECT_NEAR(abilities[1501].mean, abilities[11].mean, 0.02);
  EXPECT_NEAR(abilities[1500].variance, abilities[10].variance, 0.05);
}

}  // namespace
}  // namespace cogd
