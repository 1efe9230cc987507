// Selection for the goal of learning, and what a stop says.

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/selection/selection.h"
#include "tests/model/practice_log.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

using Kind = Reason::Kind;

auto IsFor(Kind kind, int leaf) {
  return ::testing::Field(&Pick::reason, ::testing::FieldsAre(kind, leaf, ::testing::_));
}

// k1 needs k0, and k2 needs k1. k3 needs nothing.
class LearningGoal : public ::testing::Test {
 protected:
  LearningGoal() {
    model.prerequisites =
        PrerequisiteGraph(model.tree, std::vector<Prerequisite>{{"k1", "k0"}, {"k2", "k1"}});
  }

  void Sit(int leaf, int count, double score, int days_later = 0) {
    AddSitting(history, leaf, count, score, kMinuteMicros + days_later * kDayMicros);
  }
  Selection Select() const { return SelectNext(model, request, history, options); }

  Model model = LearningModel();
  SelectionRequest request{.goal = Goal::kLearn};
  std::vector<Response> history;
  StudentOptions options;
};

TEST_F(LearningGoal, StartsAtThePrerequisitesOfTheChosenConcept) {
  request.nodes = {2};
  Sit(0, 5, 0);
  Sit(0, 3, 1);
  EXPECT_THAT(Select().picks.at(0), IsFor(Kind::kReady, 0));
  EXPECT_THAT(Select().readiness[2].blockers, ::testing::ElementsAre(1));
  history.clear();
  Sit(0, 20, 1);
  Sit(1, 2, 0);
  request.count = 12;
  for (const Pick& pick : Select().picks) {
    EXPECT_THAT(pick, IsFor(Kind::kReady, 1));
    EXPECT_THAT(pick.exercise_id, ::testing::StartsWith("k1-"));
  }
}

TEST_F(LearningGoal, StepsBackWhenStuckAndThenReturns) {
  request.nodes = {1};
  Sit(0, 20, 1);
  Sit(0, 20, 1);
  Sit(1, 4, 0);
  EXPECT_THAT(Select().picks.at(0), IsFor(Kind::kReady, 1));
  Sit(1, 1, 0);
  EXPECT_THAT(Select().picks.at(0).reason, ::testing::FieldsAre(Kind::kStepBack, 0, 1));
  Sit(0, 1, 1);
  EXPECT_THAT(Select().picks.at(0), IsFor(Kind::kReady, 1));
}

TEST_F(LearningGoal, MixesInReviewsThatAreDue) {
  Sit(3, 20, 1);
  const AsOf due = Student(model, history).Mastered().at(0).fade_time;
  AddSitting(history, 0, 3, 0, due.value_or(0) + kDayMicros - LastTime(history));
  request.count = 3;
  const std::vector<Pick> picks = Select().picks;
  EXPECT_THAT(picks, ::testing::Contains(IsFor(Kind::kReview, 3)).Times(1));
  EXPECT_THAT(picks, ::testing::Contains(IsFor(Kind::kReady, 0)).Times(2));
}

TEST_F(LearningGoal, StopsForMasteryAndNeverForItsAbsence) {
  request.nodes = {3};
  request.stopping.mastery_confidence = 0.7;
  Sit(3, 20, 0);
  EXPECT_EQ(Select().stop_reason, StopReason::kNone);
  request.goal = Goal::kPractise;
  EXPECT_EQ(Select().stop_reason, StopReason::kMastery);
  EXPECT_THAT(Select().outcomes, ::testing::ElementsAre(Mastery::kNotMastered));
  request.goal = Goal::kLearn;
  history.clear();
  Sit(3, 20, 1);
  EXPECT_EQ(Select().stop_reason, StopReason::kMastery);
  EXPECT_THAT(Select().outcomes, ::testing::ElementsAre(Mastery::kMastered));
  request.stopping.min_length = 1;
  EXPECT_THAT(Select().picks.at(0), IsFor(Kind::kReview, 3));
}

TEST_F(LearningGoal, RepeatsOnlyWhatCountsAndOnlyAtLast) {
  request.nodes = {3};
  for (int i = 0; i < 19; ++i) history.push_back({"k3-" + std::to_string(i), 0});
  EXPECT_EQ(Select().picks.at(0).exercise_id, "k3-19");
  history.push_back({"k3-19", 0});
  EXPECT_NE(Select().picks.at(0).exercise_id, "k3-19");
  options.attempt_policy = AttemptPolicy::kFirst;
  EXPECT_EQ(Select().stop_reason, StopReason::kEmptyPool);
  EXPECT_THAT(Select().outcomes, ::testing::ElementsAre(Mastery::kNotMastered));
}

TEST_F(LearningGoal, RepeatsNothingWhereAbilityStandsStill) {
  model.dynamics = {};
  request.nodes = {3};
  Sit(3, 20, 0);
  EXPECT_EQ(Select().stop_reason, StopReason::kEmptyPool);
  request.goal = Goal::kMeasure;
  request.constraints = {.pool = ExerciseIds{"k3-0"}, .allows_repeats = true};
  EXPECT_EQ(Select().picks.at(0).expected_gain, 0);
}

TEST_F(LearningGoal, SaysSoWhenThePoolHasNothingOnAPrerequisite) {
  request.constraints.pool = {"k2-3", "k1-3"};
  EXPECT_THAT(Select().picks.at(0), IsFor(Kind::kBlocked, 1));
  request.constraints.pool = {"k2-3", "k1-3", "k0-3"};
  request.count = 3;
  EXPECT_THAT(Select().picks, ::testing::ElementsAre(IsFor(Kind::kReady, 0)));
  EXPECT_EQ(Select().shortage, "3 in the pool; 1 selected; 2 on mastered or blocked concepts");
}

TEST(PracticeGoal, WeakestConceptComesFirstHoweverHardItsExercisesAre) {
  const Model model = EvenModel(2, 20);
  std::vector<Response> history;
  history.reserve(12);
  for (int i = 0; i < 6; ++i) history.push_back({"k0-" + std::to_string(i), 0});
  for (int i = 8; i < 14; ++i) history.push_back({"k1-" + std::to_string(i), 1.0 * (i % 2)});
  const Pick pick = SelectNext(model, {.goal = Goal::kPractise}, history).picks.at(0);
  EXPECT_EQ(pick.exercise_id, "k0-6");
  EXPECT_LT(pick.predicted_score, 0.4);
  EXPECT_THAT(pick, IsFor(Kind::kWeak, 0));
}

}  // namespace
}  // namespace cogd
