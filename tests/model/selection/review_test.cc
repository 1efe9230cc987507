// Selection for students who learn and forget.

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/selection/selection.h"
#include "model/student/predictions.h"
#include "tests/model/practice_log.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

using ::testing::Each;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// The student mastered k0 long ago and k1 just now, failed k2 and has not met k3.
class Reviewing : public ::testing::Test {
 protected:
  Reviewing() {
    AddSitting(history, 0, 20, 1);
    AddSitting(history, 2, 8, 0);
    AddSitting(history, 1, 20, 1, 300 * kDayMicros);
  }

  Selection Select() const { return SelectNext(model, request, history, {}); }
  std::vector<Pick> Picks() const { return Select().picks; }

  Model model = LearningModel();
  SelectionRequest request{.goal = Goal::kReview};
  std::vector<Response> history;
};

TEST_F(Reviewing, RepeatsExercisesOfTheMostFadedConceptFirst) {
  EXPECT_THAT(Picks().at(0).exercise_id, StartsWith("k0-"));
  request.count = 100;
  EXPECT_EQ(Picks().size(), 40);
  EXPECT_THAT(Picks(), Each(Field(&Pick::exercise_id, ::testing::ContainsRegex("^k[01]-"))));
}

TEST_F(Reviewing, KeepsToTheChosenConcepts) {
  request.nodes = {1, 2};
  request.count = 5;
  EXPECT_EQ(Picks().size(), 5);
  EXPECT_THAT(Picks(), Each(Field(&Pick::exercise_id, StartsWith("k1-"))));
}

TEST_F(Reviewing, StopsWithAReasonIfNothingWasMasteredByThen) {
  request.at = kTermStart;
  const Selection selection = Select();
  EXPECT_EQ(selection.stop_reason, StopReason::kEmptyPool);
  EXPECT_THAT(selection.shortage, HasSubstr("nothing to review"));
}

TEST_F(Reviewing, AimsAtTheSuccessRateAsOfTheGivenTime) {
  request.nodes = {0};
  const int64_t later = LastTime(history) + 30 * kDayMicros;
  request.at = later;
  const Student predictor(model, Observe(model, history, AttemptPolicy::kAll));
  const Pick pick = Picks().at(0);
  EXPECT_EQ(pick.predicted_score, predictor.ExpectedScore(pick.exercise_id, later));
  EXPECT_NEAR(pick.predicted_score, request.success_rate, 0.05);
}

TEST_F(Reviewing, ExerciseAnsweredAfterTheGivenTimeIsNotARepeat) {
  request.goal = Goal::kPractise;
  request.nodes = {1};
  EXPECT_EQ(Select().stop_reason, StopReason::kEmptyPool);
  request.at = kTermStart + kDayMicros;
  EXPECT_THAT(Picks().at(0).exercise_id, StartsWith("k1-"));
}

}  // namespace
}  // namespace cogd
