#include "model/training/label_inference.h"

#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "model/training/exercise_graphs.h"
#include "model/training/graph_prior.h"

namespace cogd {
namespace {

SparseRows Practice(const std::vector<std::vector<int>>& exercises_by_student) {
  SparseRows scores;
  for (const std::vector<int>& exercises : exercises_by_student) {
    std::vector<Entry> row;
    row.reserve(exercises.size());
    for (const int exercise : exercises) row.push_back({exercise, 1});
    scores.AddRow(row);
  }
  return scores;
}

double Link(const SparseRows& graph, int from, int to) {
  double weight = 0;
  for (const Entry& link : graph.Row(from)) weight += link.column == to ? link.value : 0;
  return weight;
}

TEST(ExerciseGraphs, SuccessionWeighsByDistanceAndIsNormalised) {
  const SparseRows graph = SuccessionGraph(Practice({{0, 1, 2}}), 3);
  // The degrees are 1.5, 2 and 1.5.
  EXPECT_NEAR(Link(graph, 0, 1), 1 / std::sqrt(1.5 * 2), 1e-6);
  EXPECT_NEAR(Link(graph, 2, 0), 0.5 / 1.5, 1e-6);
  EXPECT_EQ(Link(graph, 1, 1), 0);
}

TEST(ExerciseGraphs, CoAttemptIsTheNormalisedCosine) {
  const SparseRows graph = CoAttemptGraph(Practice({{0, 1}, {0, 1}, {1, 2}}), 3);
  const double near = 2 / std::sqrt(2.0 * 3);
  const double far = std::numbers::inv_sqrt3;
  EXPECT_NEAR(Link(graph, 0, 1), near / std::sqrt(near * (near + far)), 1e-6);
  EXPECT_NEAR(Link(graph, 2, 1), far / std::sqrt(far * (near + far)), 1e-6);
  EXPECT_EQ(Link(graph, 0, 2), 0);
}

TEST(GraphPrior, LabelSpreadsToWhatIsPractisedWithIt) {
  const std::vector<Labels> labels = {{{0}}, {}, {}, {{1}}, {}, {}, {}};
  const ConceptScores prior = GraphPrior(
      CoAttemptGraph(Practice({{0, 1}, {1, 2}, {3, 4}, {4, 5}, {6}}), 7), LabelFolds(labels, 2, 0));
  EXPECT_GT(prior(2, 0), prior(2, 1) + 2);
  EXPECT_GT(prior(5, 1), prior(5, 0) + 2);
  EXPECT_EQ(prior(6, 0), prior(6, 1));
}

TEST(GraphPrior, HeldOutExerciseDoesNotSeeItsOwnLabel) {
  // Exercise 2 is labelled 0, but is only ever practised with one that is labelled 1.
  const std::vector<Labels> labels = {{{0}}, {}, {{0}}, {{1}}};
  const ConceptScores prior =
      GraphPrior(CoAttemptGraph(Practice({{0, 1}, {2, 3}}), 4), LabelFolds(labels, 2, 0));
  EXPECT_GT(prior(2, 1), prior(2, 0) + 2);
}

TEST(LabelInference, WeightsSilenceNoiseAndCorrectOverconfidence) {
  constexpr int kExercises = 1500;
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  const auto noise = [&] { return normal(random); };
  // A unit signal in unit noise is its own log-likelihood, so tripled it deserves a third.
  ConceptScores signal = ConceptScores::NullaryExpr(kExercises, 4, noise);
  std::vector<Labels> labels;
  for (int exercise = 0; exercise < kExercises; ++exercise) {
    labels.push_back({{exercise % 4}});
    signal(exercise, exercise % 4) += 1;
  }
  const std::vector<ConceptSource> sources = {
      {3 * signal, 1}, {ConceptScores::NullaryExpr(kExercises, 4, noise), 1}};
  const std::vector<double> weights = WeighSources(sources, LabelFolds(labels, 4, 0));
  EXPECT_NEAR(weights[0], 1.0 / 3, 0.04);
  EXPECT_NEAR(weights[1], 0, 0.08);
}

TEST(LabelInference, RuledOutConceptIsNeverInferred) {
  const std::vector<Labels> labels = {{{0}}, {{1}}, {.ruled_out = {0}}};
  const std::vector<ConceptSource> sources = {{ConceptScores{{0, 0}, {0, 0}, {9, 0}}, 1}};
  EXPECT_EQ(InferConcepts(sources, LabelFolds(labels, 2, 0))[2], (Relevance{{1, 1.0}}));
}

}  // namespace
}  // namespace cogd
