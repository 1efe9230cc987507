#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "model/course/data_set.h"
#include "model/student/posterior.h"
#include "model/training/label_sources/answer_evidence.h"
#include "model/training/label_sources/exercise_graphs.h"
#include "model/training/label_sources/graph_prior.h"
#include "model/training/label_sources/weighing.h"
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
  const ConceptScores prior =
      GraphPrior(CoAttemptGraph(Practice({{0, 1}, {1, 2}, {3, 4}, {4, 5}, {6}}), 7), labels, 2);
  EXPECT_GT(prior(2, 0), prior(2, 1) + 2);
  EXPECT_GT(prior(5, 1), prior(5, 0) + 2);
  EXPECT_EQ(prior(6, 0), prior(6, 1));
}

TEST(LabelFolds, OnlyLabelOfAConceptIsHiddenOnlyIfOthersHaveNone) {
  const std::vector<Labels> labels = {{{0}}, {}, {{1}}, {{1}}};
  const auto weights = [&](int leaf_count) {
    std::vector<double> by_exercise(labels.size());
    for (const LabelFold& fold : MakeLabelFolds(labels, leaf_count, 5, 0)) {
      for (const auto& [exercise, weight] : fold) by_exercise[exercise] += weight;
    }
    return by_exercise;
  };
  EXPECT_EQ(weights(2), (std::vector<double>{0, 0, 0.5, 0.5}));
  EXPECT_EQ(weights(3), (std::vector<double>{1, 0, 1, 1}));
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

// Exercises without text or embeddings.
Content BareContent(std::vector<Labels> labels, int leaf_count) {
  Content content{.labels = std::move(labels)};
  for (size_t i = 0; i < content.labels.size(); ++i) content.exercises.Add(std::to_string(i));
  content.text.rows.starts.resize(content.DocumentOfLeaf(leaf_count) + 1);
  content.embeddings = content.text;
  return content;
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
  const Content content = BareContent(labels, 4);
  Opinions opinions(content, labels, 4, 0);
  opinions.Add({Shortlist(3 * signal), 1});
  opinions.Add({Shortlist(ConceptScores::NullaryExpr(kExercises, 4, noise)), 1});
  std::vector<Check> checks(kExercises);
  for (int i = 0; i < kExercises; ++i) checks[i] = {&opinions, {i, 1}, labels[i].given};
  const Eigen::VectorXd weights = WeighSources(checks, opinions.DefaultWeights(), 4).weights;
  EXPECT_NEAR(weights(1), 1.0 / 3, 0.04);
  EXPECT_NEAR(weights(2), 0, 0.08);
}

TEST(LabelInference, RuledOutConceptIsNeverInferred) {
  const Content content = BareContent({{{0}}, {{1}}, {}}, 2);
  Opinions opinions(content, content.labels, 2, 0);
  opinions.Add({Shortlist(ConceptScores{{0, 0}, {0, 0}, {9, 0}}), 1});
  EXPECT_EQ(WeighSources({}, opinions.DefaultWeights(), 2).Infer(opinions, 2, std::vector{0}),
            (Relevance{{1, 1.0}}));
}

TEST(Confidence, FollowsTheCheckedGuessesAndClaimsLessOnFew) {
  const auto claim_after = [](int guess_count, int right_in_ten) {
    std::vector<CheckedGuess> guesses(guess_count);
    for (int i = 0; i < guess_count; ++i) guesses[i] = {0.9, i % 10 < right_in_ten, 1};
    Eigen::VectorXd probabilities = Eigen::Vector4d(0.02, 0.9, 0.07, 0.01);
    Confidence(guesses, 4, {}).Apply(probabilities);
    EXPECT_NEAR(probabilities.sum(), 1, 1e-9);
    EXPECT_GT(probabilities(1), probabilities(2));
    EXPECT_GT(probabilities(2), probabilities(0));
    return probabilities(1);
  };
  EXPECT_NEAR(claim_after(500, 5), 0.5, 0.03);
  EXPECT_GT(claim_after(500, 10), 0.98);
  EXPECT_LT(claim_after(5, 10), 0.92);
  EXPECT_LT(claim_after(0, 10), 0.9);
}

}  // namespace
}  // namespace cogd
