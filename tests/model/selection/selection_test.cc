// Goals, randomisation and stopping.

#include "model/selection/selection.h"

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/student/posterior.h"
#include "model/student/predictions.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::SizeIs;

double VarianceOf(const Model& model, const std::vector<Response>& attempts, int node) {
  const Belief posterior = Posterior(model.population, Observe(model, attempts));
  return posterior.Ability(EvenRelevance(model.tree.LeavesUnder(node))).variance;
}

// The share of a node's variance that goes, by trying both answers.
double TriedGain(const Model& model, const std::vector<Response>& attempts, const std::string& id,
                 int node) {
  const ResponseCurve& curve = model.FindExercise(id).curve;
  const double chance = curve.ExpectedScore(
      Posterior(model.population, Observe(model, attempts)).Ability(curve.relevance));
  const auto after = [&](double score) {
    std::vector<Response> more = attempts;
    more.push_back({id, score});
    return VarianceOf(model, more, node);
  };
  return 1 - (chance * after(1) + (1 - chance) * after(0)) / VarianceOf(model, attempts, node);
}

TEST(Measuring, PicksNearlyTheBestExerciseAndForeseesItsGain) {
  double promised = 0;
  double delivered = 0;
  double best_possible = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const Model model = RandomModel(random);
    const int node = static_cast<int>(seed % 8);
    const std::vector<Response> test = RandomResponses(model, static_cast<int>(seed % 15), random);
    const Pick pick = SelectNext(model, {.test = test, .nodes = {node}}).picks.at(0);
    double best = 0;
    for (const std::string& id : model.exercise_ids.ids()) {
      best = std::max(best, TriedGain(model, test, id, node));
    }
    promised += pick.expected_gain;
    delivered += TriedGain(model, test, pick.exercise_id, node);
    best_possible += best;
    EXPECT_EQ(pick.predicted_score,
              Student(model, Observe(model, test)).ExpectedScore(pick.exercise_id));
  }
  EXPECT_GT(delivered / best_possible, 0.97);
  EXPECT_NEAR(promised / delivered, 1, 0.15);
}

class EvenBank : public ::testing::Test {
 protected:
  Selection Select() const { return SelectNext(model, request, history, options); }

  std::vector<std::string> Ids() const {
    std::vector<std::string> ids;
    for (const Pick& pick : Select().picks) ids.push_back(pick.exercise_id);
    return ids;
  }

  // Answers whatever is selected until there is a reason to stop.
  Selection Finish(double ability) {
    std::mt19937 random(1);
    while (true) {
      Selection selection = Select();
      if (selection.picks.empty()) return selection;
      const double chance = Sigmoid(ability - selection.picks[0].exercise->curve.difficulty);
      request.test.push_back(
          {selection.picks[0].exercise_id, std::bernoulli_distribution(chance)(random) ? 1.0 : 0});
    }
  }

  Model model = EvenModel(3, 61);
  SelectionRequest request;
  std::vector<Response> history;
  StudentOptions options{AttemptPolicy::kFirst};
};

TEST_F(EvenBank, SeveralPicksSpreadOverTheConceptsWithFallingGains) {
  request.count = 3;
  const std::vector<Pick> picks = Select().picks;
  EXPECT_THAT(Ids(), ::testing::UnorderedElementsAre("k0-30", "k1-30", "k2-30"));
  EXPECT_GT(picks[0].expected_gain, picks[1].expected_gain);
  EXPECT_GT(picks[1].expected_gain, picks[2].expected_gain);
}

TEST_F(EvenBank, PracticeIsOnTheWeakestConceptNearTheWantedRate) {
  for (const char* place : {"-28", "-30", "-32"}) {
    for (const std::string leaf : {"k0", "k1", "k2"}) {
      history.push_back({leaf + place, leaf == "k1" ? 0.0 : 1.0});
    }
  }
  request.goal = Goal::kPractise;
  for (const double rate : {0.4, 0.7, 0.85}) {
    request.success_rate = rate;
    const Pick pick = Select().picks.at(0);
    EXPECT_THAT(pick.exercise->labels.given, ElementsAre(1));
    EXPECT_NEAR(pick.predicted_score, rate, 0.02);
  }
  request.nodes = {2};
  EXPECT_THAT(Select().picks.at(0).exercise->labels.given, ElementsAre(2));
}

TEST_F(EvenBank, PracticeOfAChosenConceptEndsWithItsExercises) {
  request = {.count = 100, .goal = Goal::kPractise, .nodes = {0}};
  const Selection selection = Select();
  EXPECT_THAT(selection.picks, SizeIs(61));
  EXPECT_EQ(selection.shortage, "183 in the pool; 61 selected; 122 on other concepts");
}

TEST_F(EvenBank, SeedDrawsEvenlyFromTheBestAndRepeats) {
  request.nodes = {0};
  request.constraints.draw_from_best = 5;
  std::map<std::string, int> exposure;
  for (request.constraints.seed = 0; request.constraints.seed < 500; ++request.constraints.seed) {
    ++exposure[Ids().at(0)];
  }
  EXPECT_EQ(Ids(), Ids());
  EXPECT_THAT(exposure, SizeIs(5));
  for (int place = 28; place <= 32; ++place) {
    EXPECT_NEAR(exposure["k0-" + std::to_string(place)], 100, 30);
  }
}

TEST_F(EvenBank, StopsAtTheFirstAnswerThatMakesEveryIntervalNarrow) {
  request.stopping.max_interval_width = 0.4;
  const Selection last = Finish(0);
  EXPECT_EQ(last.stop_reason, StopReason::kPrecision);
  for (const Proficiency& each : last.diagnosis) EXPECT_LE(each.upper - each.lower, 0.4);
  request.test.pop_back();
  EXPECT_TRUE(std::ranges::any_of(Select().diagnosis,
                                  [](auto& each) { return each.upper - each.lower > 0.4; }));
}

TEST_F(EvenBank, StopsOnceMasteryIsSureEitherWay) {
  for (const double ability : {-1.5, 1.5}) {
    options.mastery_threshold = 0.5;
    request = {.nodes = {1}, .stopping = {.mastery_confidence = 0.97}};
    const Selection last = Finish(ability);
    EXPECT_EQ(last.stop_reason, StopReason::kMastery);
    EXPECT_NEAR(last.diagnosis[1].mastery_probability, ability > 0 ? 1 : 0, 0.03);
    EXPECT_FALSE(request.test.empty());
  }
}

TEST_F(EvenBank, SettledTestGoesOnToItsMinimumLengthAndQuotas) {
  request.stopping = {.min_length = 4, .max_interval_width = 0.99};
  EXPECT_EQ(Finish(0).stop_reason, StopReason::kPrecision);
  EXPECT_THAT(request.test, SizeIs(4));
  request.test.clear();
  request.constraints.quotas = {{2, 6}};
  EXPECT_EQ(Finish(0).stop_reason, StopReason::kPrecision);
  EXPECT_THAT(request.test, SizeIs(6));
}

TEST_F(EvenBank, LengthCountsTheTestsExercisesOnceAndNotTheHistory) {
  history = {{"k0-1", 1}, {"k0-2", 1}};
  request = {.test = {{"k0-2", 1}, {"k0-2", 0}}, .count = 10, .stopping = {.max_length = 3}};
  EXPECT_THAT(Ids(), SizeIs(2));
  EXPECT_EQ(Finish(0).stop_reason, StopReason::kLength);
  EXPECT_THAT(request.test, SizeIs(4));
}

TEST(Stopping, LeafIsNotFoundMasteredUntilItsStateIs) {
  const Model model = EvenModel(1, 20);
  SelectionRequest request{.test = {{"k0-19", 1}, {"k0-18", 1}},
                           .stopping = {.mastery_confidence = 0.9}};
  const StudentOptions options{.mastery_threshold = 0.5};
  const Selection after_two = SelectNext(model, request, {}, options);
  ASSERT_GT(after_two.diagnosis[0].mastery_probability, 0.9);
  EXPECT_EQ(after_two.stop_reason, StopReason::kNone);
  request.test.push_back({"k0-17", 1});
  EXPECT_EQ(SelectNext(model, request, {}, options).outcomes, std::vector{Mastery::kMastered});
}

}  // namespace
}  // namespace cogd
