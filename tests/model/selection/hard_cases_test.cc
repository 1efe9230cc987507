#include <cmath>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/selection/selection.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

double DifficultyOf(const Selection& selection) {
  return selection.picks.at(0).exercise->curve.difficulty;
}

// Gives `score` to each of twenty selected exercises. The estimate must never move the other way.
Selection AnswerAll(const Model& model, double score) {
  SelectionRequest request;
  Selection now = SelectNext(model, request);
  while (request.test.size() < 20) {
    const Pick pick = now.picks.at(0);
    EXPECT_GT(pick.expected_gain, 0);
    EXPECT_LT(pick.expected_gain, 1);
    request.test.push_back({pick.exercise_id, score});
    const Selection next = SelectNext(model, request);
    for (size_t node = 0; node < now.diagnosis.size(); ++node) {
      const Proficiency& after = next.diagnosis[node];
      EXPECT_GE((2 * score - 1) * (after.expected - now.diagnosis[node].expected), -1e-12);
      EXPECT_TRUE(0 <= after.lower && after.lower <= after.expected &&
                  after.expected <= after.upper && after.upper <= 1);
    }
    now = next;
  }
  return now;
}

TEST(HardCases, WithoutAnswersTheFirstExerciseSuitsThePopulation) {
  const Model model = EvenModel(3, 61);
  const Selection first = SelectNext(model, {});
  EXPECT_NEAR(DifficultyOf(first), 0, 1e-9);
  EXPECT_NEAR(first.picks[0].predicted_score, 0.5, 1e-9);
}

TEST(HardCases, AllRightClimbsToTheHardestAndAllWrongFallsToTheEasiest) {
  const Model model = EvenModel(3, 61);
  EXPECT_GT(DifficultyOf(AnswerAll(model, 1)), 2);
  EXPECT_LT(DifficultyOf(AnswerAll(model, 0)), -2);
}

TEST(HardCases, BankFarFromEveryoneOffersItsNearestEndAndNeverMovesAnEstimateTheWrongWay) {
  for (const double shift : {-40.0, -15.0, -7.0, 7.0, 15.0, 40.0}) {
    for (const double typical : {0.0, shift}) {
      SCOPED_TRACE(::testing::Message() << shift << " " << typical);
      Model model = EvenModel(2, 61);
      for (Exercise& exercise : model.exercises) exercise.curve.difficulty += shift;
      model.typical.difficulty.setConstant(typical);
      EXPECT_NEAR(std::abs(DifficultyOf(SelectNext(model, {}))), std::abs(shift) - 3, 1e-9);
      AnswerAll(model, 0);
      AnswerAll(model, 1);
    }
  }
}

TEST(HardCases, BarelyKnownExercisePromisesAndMovesLessThanItsKnownTwin) {
  Model model = EvenModel(2, 61);
  Exercise& thin = model.exercises[30];
  thin.response_count = 1;
  thin.curve.difficulty_variance = 1;
  const std::vector<Pick> picks =
      SelectNext(model, {.count = 2, .constraints = {.pool = ExerciseIds{"k0-30", "k1-30"}}}).picks;
  EXPECT_EQ(picks.at(0).exercise_id, "k1-30");
  EXPECT_GT(picks.at(1).expected_gain, 0);
  EXPECT_LT(SelectNext(model, {.test = {{"k0-30", 1}}}).diagnosis[0].expected,
            SelectNext(model, {.test = {{"k1-30", 1}}}).diagnosis[1].expected);
}

TEST(HardCases, FiveThousandAnswersFindTheTrueProficiency) {
  const Model model = EvenModel(5, 1201);
  std::mt19937 random(1);
  SelectionRequest request;
  const auto ability = [](int leaf) { return leaf / 2.0 - 1; };
  for (int exercise = 0; request.test.size() < 5000; exercise += exercise % 6 == 4 ? 2 : 1) {
    const ResponseCurve& curve = model.exercises[exercise].curve;
    const double chance = Sigmoid(ability(curve.relevance[0].dimension) - curve.difficulty);
    request.test.push_back({model.exercise_ids.ids()[exercise],
                            std::bernoulli_distribution(chance)(random) ? 1.0 : 0.0});
  }
  const Selection selection = SelectNext(model, request);
  for (int leaf = 0; leaf < 5; ++leaf) {
    EXPECT_NEAR(selection.diagnosis[leaf].expected, Sigmoid(ability(leaf)), 0.05);
    EXPECT_LT(selection.diagnosis[leaf].upper - selection.diagnosis[leaf].lower, 0.08);
  }
  EXPECT_NEAR(selection.picks.at(0).predicted_score, 0.5, 0.02);
  EXPECT_GT(selection.picks[0].expected_gain, 0);
}

TEST(HardCases, AThousandConceptsAreEachAskedOnceBeforeAnyTwice) {
  const Model model = EvenModel(1000, 61);
  SelectionRequest request{.count = 10};
  std::set<int> leaves;
  for (int round = 0; round < 3; ++round) {
    for (const Pick& pick : SelectNext(model, request).picks) {
      leaves.insert(pick.exercise->labels.given[0]);
      request.test.push_back({pick.exercise_id, static_cast<double>(leaves.size() % 2)});
    }
  }
  EXPECT_EQ(leaves.size(), 30);
  request.nodes = {777};
  EXPECT_EQ(SelectNext(model, request).picks.at(0).exercise->labels.given[0], 777);
}

}  // namespace
}  // namespace cogd
