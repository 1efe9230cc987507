#include "model/training/label_sources/label_inference.h"

#include <cmath>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "model/course/data_set.h"
#include "model/student/posterior.h"
#include "model/training/label_sources/answer_evidence.h"
#include "model/training/label_sources/exercise_graphs.h"
#include "model/training/label_sources/graph_prior.h"
#include "tests/model/random_model.h"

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

TEST(AnswerEvidence, PointsToTheConceptThatExplainsTheAnswersAndNotToThePresentLabel) {
  const Model model = EvenModel(3, 12);
  std::mt19937 random(1);
  std::normal_distribution<> normal;
  const int mislabelled = 6;  // The model has it under k0, but its answers follow k2.
  DataSet data;
  std::vector<Posterior> posteriors;
  for (int student = 0; student < 400; ++student) {
    const Eigen::Vector3d abilities = Eigen::Vector3d::NullaryExpr([&] { return normal(random); });
    std::vector<NumberedResponse> responses;
    for (int exercise = 0; exercise < 36; ++exercise) {
      const double logit = 1.5 * abilities(exercise == mislabelled ? 2 : exercise / 12) -
                           model.exercises[exercise].curve.difficulty;
      responses.push_back(
          {exercise, std::bernoulli_distribution(Sigmoid(logit))(random) ? 1. : 0.});
    }
    posteriors.emplace_back(model.covariance, Observe(model, responses));
    data.AddStudent(responses);
  }
  AnswerEvidence evidence(model, {}, {});
  evidence.Add(data.scores, 0, posteriors);
  const ConceptScores scores = evidence.Scores();
  for (const auto& [exercise, leaf] : {std::pair(mislabelled, 2), {5, 0}, {18, 1}, {30, 2}}) {
    EXPECT_EQ(scores(exercise, leaf), 0) << exercise;
    EXPECT_LT(scores(exercise, (leaf + 1) % 3), -2) << exercise;
  }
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
