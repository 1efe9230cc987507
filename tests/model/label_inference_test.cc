#include <cmath>
#include <memory>
#include <numbers>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "model/course/concept_scores.h"
#include "model/course/data_set.h"
#include "model/items/site.h"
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
  const auto prior =
      GraphPrior(CoAttemptGraph(Practice({{0, 1}, {1, 2}, {3, 4}, {4, 5}, {6}}), 7), labels, 2)
          .scores;
  EXPECT_GT(Link(*prior, 2, 0), Link(*prior, 2, 1) + 2);
  EXPECT_GT(Link(*prior, 5, 1), Link(*prior, 5, 0) + 2);
  EXPECT_TRUE(prior->Row(6).empty());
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
  Eigen::ArrayXf precisions(400 * 36);
  Eigen::ArrayXf shifts(400 * 36);
  for (int student = 0; student < 400; ++student) {
    const Eigen::Vector3d abilities = Eigen::Vector3d::NullaryExpr([&] { return normal(random); });
    std::vector<NumberedResponse> responses;
    for (int exercise = 0; exercise < 36; ++exercise) {
      const double logit = 1.5 * abilities(exercise == mislabelled ? 2 : exercise / 12) -
                           model.exercises[exercise].curve.difficulty;
      responses.push_back(
          {exercise, std::bernoulli_distribution(Sigmoid(logit))(random) ? 1. : 0.});
    }
    const Belief posterior = Posterior(model.population, Observe(model, responses));
    for (int i = 0; i < 36; ++i) {
      const ResponseCurve& curve = model.exercises[i].curve;
      const Site site = SiteAt(curve, responses[i].score, posterior.Ability(curve.relevance));
      precisions(36 * student + i) = static_cast<float>(site.precision);
      shifts(36 * student + i) = static_cast<float>(site.shift);
    }
    data.AddStudent(responses);
  }
  const SparseRows candidates = Practice(std::vector<std::vector<int>>(36, {0, 1, 2}));
  const SparseRows scores = AnswerEvidence({model, data.scores, precisions, shifts, candidates});
  for (const auto& [exercise, leaf] : {std::pair(mislabelled, 2), {5, 0}, {18, 1}, {30, 2}}) {
    EXPECT_GT(Link(scores, exercise, leaf), Link(scores, exercise, (leaf + 1) % 3) + 2) << exercise;
    EXPECT_GT(Link(scores, exercise, leaf), Link(scores, exercise, (leaf + 2) % 3)) << exercise;
  }
}

std::shared_ptr<const SparseRows> Shortlist(const ConceptScores& scores) {
  Shortlists lists(static_cast<int>(scores.rows()));
  for (int row = 0; row < scores.rows(); ++row) {
    for (int leaf = 0; leaf < scores.cols(); ++leaf) lists.Offer(row, {leaf, scores(row, leaf)});
  }
  return std::move(lists).Finish();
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
  SourceScores source_scores(content, labels, 4, 0);
  source_scores.Add({Shortlist(3 * signal), 1});
  source_scores.Add({Shortlist(ConceptScores::NullaryExpr(kExercises, 4, noise)), 1});
  std::vector<Check> checks(kExercises);
  for (int i = 0; i < kExercises; ++i) checks[i] = {&source_scores, {i, 1}, labels[i].given};
  const Eigen::VectorXd weights = WeighSources(checks, source_scores.DefaultWeights(), 4).weights;
  EXPECT_NEAR(weights(1), 1.0 / 3, 0.04);
  EXPECT_NEAR(weights(2), 0, 0.08);
}

TEST(LabelInference, UnlistedConceptsCountAsIfEachHadARow) {
  constexpr int kLeaves = 300;
  std::mt19937 random(1);
  std::vector<Labels> labels(size_t{2} * kLeaves);
  Eigen::ArrayXf counts = Eigen::ArrayXf::Zero(kLeaves);
  for (int i = 0; i < 2 * kLeaves; ++i) {
    labels[i].given = {i < kLeaves ? i : static_cast<int>(random() % kLeaves)};
    ++counts(labels[i].given[0]);
  }
  const Content content = BareContent(labels, kLeaves);
  const auto scores = Shortlist(ConceptScores::NullaryExpr(
      1, kLeaves, [&] { return std::normal_distribution<float>()(random); }));
  EXPECT_EQ(scores->entries.size(), Shortlists::kMaxListed);
  SourceScores source_scores(content, labels, kLeaves, 1);
  source_scores.Add({scores, 1});
  Eigen::ArrayXf odds = 1 + counts;
  for (const auto& [leaf, score] : scores->entries) odds(leaf) *= std::exp(score);
  const std::vector<ConceptWeight> listed =
      source_scores.Probabilities(0, source_scores.DefaultWeights());
  EXPECT_LT(listed.size(), 70);
  for (const auto& [leaf, chance] : listed) EXPECT_NEAR(chance, odds(leaf) / odds.sum(), 1e-6);
}

TEST(LabelInference, RuledOutConceptIsNeverInferred) {
  const Content content = BareContent({{{0}}, {{1}}, {}}, 2);
  SourceScores source_scores(content, content.labels, 2, 0);
  source_scores.Add({Shortlist(ConceptScores{{0, 0}, {0, 0}, {9, 0}}), 1});
  EXPECT_EQ(
      WeighSources({}, source_scores.DefaultWeights(), 2).Infer(source_scores, 2, std::vector{0}),
      (Relevance{{1, 1.0}}));
}

TEST(Confidence, FollowsTheCheckedGuessesAndClaimsLessOnFew) {
  const auto claim_after = [](int guess_count, int right_in_ten) {
    std::vector<CheckedGuess> guesses(guess_count);
    for (int i = 0; i < guess_count; ++i) guesses[i] = {0.9, i % 10 < right_in_ten, 1};
    std::vector<ConceptWeight> listed = {{0, 0.02}, {1, 0.9}, {2, 0.07}, {3, 0.01}};
    Confidence(guesses, 4, {}).Apply(listed);
    const Eigen::Vector4d probabilities(listed[0].weight, listed[1].weight, listed[2].weight,
                                        listed[3].weight);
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
