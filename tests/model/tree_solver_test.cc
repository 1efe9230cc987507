#include "model/student/tree_solver.h"

#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "model/student/dense_solver.h"
#include "model/student/posterior.h"
#include "model/student/predictions.h"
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
    dense = CovarianceOf(model.population);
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

  std::mt19937 random{GetParam()};
  Model model;
  Eigen::MatrixXd dense;
  std::vector<ResponseCurve> curves = std::vector<ResponseCurve>(GetParam() + 1);
};

void ExpectSame(Gaussian found, Gaussian expected) {
  EXPECT_NEAR(found.mean, expected.mean, 1e-8);
  EXPECT_NEAR(found.variance, expected.variance, 1e-8);
}

TEST_P(RandomForest, EliminationEqualsTheDenseSolution) {
  const bool has_styles = GetParam() % 2 == 1;
  for (ResponseCurve& curve : curves) {
    if (has_styles)
      curve.relevance.push_back({static_cast<int>(dense.rows()) + Below(kStyleCount), Normal()});
  }
  const std::vector<Observation> observations = ObserveAll();
  std::vector<Site> sites(observations.size());
  for (Site& site : sites) site = {std::exp(Normal()), Normal()};
  TreeSolver tree(model.population);
  tree.Reset(observations);
  tree.Solve(sites);
  DenseSolver expected(dense, observations);
  expected.Solve(sites);

  for (size_t i = 0; i < sites.size(); ++i) ExpectSame(tree.AbilityOn(i), expected.AbilityOn(i));
  for (int query = 0; query < 20; ++query) {
    const Relevance relevance = DrawRelevance();
    ExpectSame(tree.Ability(relevance), expected.Ability(relevance));
  }
  EXPECT_TRUE(tree.Mean().isApprox(expected.Mean(), 1e-8));
  if (has_styles) return;
  EXPECT_TRUE(tree.Covariance().isApprox(expected.Covariance(), 1e-4));
  const std::vector<Gaussian> by_node = expected.MeanAbilities(model.tree);
  const std::vector<Gaussian> found = tree.MeanAbilities(model.tree);
  for (size_t node = 0; node < by_node.size(); ++node) ExpectSame(found[node], by_node[node]);
}

TEST_P(RandomForest, ForwardPredictionsLoseNothingByForgettingFinishedConcepts) {
  const std::vector<Observation> observations = ObserveAll();
  const std::vector<double> found = PredictForward(model, observations);
  model.population = {.dense = dense};
  const std::vector<double> expected = PredictForward(model, observations);
  for (size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], expected[i], 1e-9);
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
