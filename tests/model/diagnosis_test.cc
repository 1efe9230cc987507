#include "model/student/diagnosis.h"

#include <cmath>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "model/student/predictions.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

constexpr int kFirstLeafNode = 2;

std::vector<Proficiency> DiagnoseResponses(const Model& model,
                                           const std::vector<Response>& attempts,
                                           double threshold = kDefaultMasteryThreshold) {
  return Student(model, Observe(model, attempts), {.mastery_threshold = threshold}).Diagnose();
}

double Total(const std::vector<Proficiency>& diagnosis) {
  double total = 0;
  for (const Proficiency& each : diagnosis) total += each.expected;
  return total;
}

TEST(Diagnosis, RightAnswerRaisesAndWrongAnswerLowersItsPredictionAndItsConcept) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Model model = RandomModel(random);
    const std::vector<Response> after =
        RandomResponses(model, 1 + static_cast<int>(seed % 30), random);
    const std::vector<Response> before(after.begin(), after.end() - 1);
    const Exercise& exercise = model.FindExercise(after.back().exercise);
    const double direction = 2 * after.back().score - 1;

    const auto predict = [&](const std::vector<Response>& attempts) {
      return Student(model, Observe(model, attempts)).ExpectedScore(after.back().exercise);
    };
    EXPECT_GT(direction * (predict(after) - predict(before)), 0);
    for (const int leaf : exercise.labels.given) {
      const int node = model.tree.NodeOfLeaf(leaf);
      EXPECT_GT(direction * (DiagnoseResponses(model, after)[node].expected -
                             DiagnoseResponses(model, before)[node].expected),
                0);
    }
  }
}

TEST(Diagnosis, RaisingOneScoreNeverLowersThatExercisesPrediction) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    const Model model = RandomModel(random);
    std::vector<Response> responses = RandomResponses(model, 20, random);
    Response& raised = responses[seed];
    raised.max_score = 4;
    double last = 0;
    for (int points = 0; points <= 4; ++points) {
      raised.score = points;
      const double predicted =
          Student(model, Observe(model, responses)).ExpectedScore(raised.exercise);
      EXPECT_GT(predicted, last) << seed;
      last = predicted;
    }
  }
}

TEST(Diagnosis, AllRightAndAllWrongStudentsAreFiniteAndAtTheTwoEnds) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    const Model model = RandomModel(random);
    std::vector<Response> attempts = RandomResponses(model, 30, random);
    const std::vector<Proficiency> mixed = DiagnoseResponses(model, attempts);
    for (Response& attempt : attempts) attempt.score = 1;
    const std::vector<Proficiency> best = DiagnoseResponses(model, attempts);
    for (Response& attempt : attempts) attempt.score = 0;
    const std::vector<Proficiency> worst = DiagnoseResponses(model, attempts);
    // Over all concepts: a single one may be correlated negatively with some others.
    EXPECT_LT(Total(worst), Total(mixed));
    EXPECT_LT(Total(mixed), Total(best));
    for (int node = 0; node < model.tree.node_count(); ++node) {
      EXPECT_GT(worst[node].lower, 0);
      EXPECT_LT(worst[node].expected, best[node].expected);
      EXPECT_LT(best[node].upper, 1);
    }
  }
}

TEST(Diagnosis, StudentWithoutAnswersGetsThePopulationsInterval) {
  std::mt19937 random(1);
  const Model model = RandomModel(random);
  const double reach = 1.645 * std::sqrt(model.population.Covariance(0, 0));
  const Proficiency prior = DiagnoseResponses(model, {})[kFirstLeafNode];
  EXPECT_NEAR(prior.lower, Sigmoid(-model.typical.difficulty(0) - reach), 1e-4);
  EXPECT_NEAR(prior.upper, Sigmoid(-model.typical.difficulty(0) + reach), 1e-4);
  EXPECT_EQ(prior.answers, 0);
}

TEST(Diagnosis, MasteryProbabilityAgreesWithTheInterval) {
  std::mt19937 random(2);
  const Model model = RandomModel(random);
  const std::vector<Response> attempts = RandomResponses(model, 15, random);
  const Proficiency chapter = DiagnoseResponses(model, attempts)[0];
  EXPECT_NEAR(DiagnoseResponses(model, attempts, chapter.lower)[0].mastery_probability, 0.95, 1e-9);
  EXPECT_NEAR(DiagnoseResponses(model, attempts, chapter.upper)[0].mastery_probability, 0.05, 1e-9);
}

TEST(Diagnosis, AnswerCountsOnceForEachConceptAndChapterThatItBearsOn) {
  std::mt19937 random(1);
  const Model model = RandomModel(random);
  // e0 is labelled k0; e12 is inferred as k0 or k1; the repeat and the unknown bear on nothing.
  std::vector<int> counts;
  for (const Proficiency& each :
       DiagnoseResponses(model, {{"e0", 1}, {"e12", 0}, {"e0", 0}, {"unknown", 1}})) {
    counts.push_back(each.answers);
  }
  EXPECT_EQ(counts, (std::vector{2, 0, 2, 1, 0, 0, 0, 0}));
}

TEST(Diagnosis, RepeatsWeighAsOneAnswerWhereAbilityStandsStill) {
  std::mt19937 random(1);
  const Model model = RandomModel(random);
  const auto all = [&](const std::vector<Response>& attempts) {
    return Observe(model, attempts, AttemptPolicy::kAll);
  };
  const std::vector<Observation> repeated =
      all({{"e0", 1}, {"e6", 0}, {"e0", 1}, {"new", 0}, {"e6", 1}, {"e0", 1}, {"other", 1}});
  const std::vector<Observation> once = all({{"e0", 1}, {"e6", 0.5}, {"new", 0}, {"other", 1}});
  const Proficiency found = Student(model, repeated).Diagnose()[kFirstLeafNode];
  const Proficiency expected = Student(model, once).Diagnose()[kFirstLeafNode];
  EXPECT_EQ(found.expected, expected.expected);
  EXPECT_EQ(found.lower, expected.lower);
  EXPECT_EQ(found.answers, expected.answers + 3);
  EXPECT_EQ(Student(model, repeated).ExpectedScore("e1"), Student(model, once).ExpectedScore("e1"));

  const auto forward = [&](const std::vector<Response>& attempts) {
    return PredictForward(model, all(attempts)).back();
  };
  EXPECT_DOUBLE_EQ(forward({{"e0", 1}, {"e0", 1}, {"e6", 0}}), forward({{"e0", 1}, {"e6", 0}}));
  EXPECT_NEAR(forward({{"e0", 0}, {"e0", 1}, {"e6", 0}}), forward({{"e0", 0.5}, {"e6", 0}}), 0.03);
}

TEST(Prediction, ForATimeUsesOnlyEarlierAnswers) {
  const std::vector<Response> attempts = {{"k0-9", 0, 1, ResponseTime::Given(1000)},
                                          {"k0-9", 1, 1, ResponseTime::Given(2000)}};
  const std::vector<Question> questions = {{"k0-9", 2000}, {"k0-9", 2001}};
  for (const Model& model : {LearningModel(), EvenModel(4, 20)}) {
    for (const AttemptPolicy policy : {AttemptPolicy::kAll, AttemptPolicy::kLatest}) {
      const std::vector<double> of_one =
          PredictScores(model, std::span(attempts).first(1), policy, questions);
      const std::vector<double> of_both = PredictScores(model, attempts, policy, questions);
      EXPECT_EQ(of_both[0], of_one[0]);
      EXPECT_GT(of_both[1], of_one[1]);
    }
  }
}

}  // namespace
}  // namespace cogd
