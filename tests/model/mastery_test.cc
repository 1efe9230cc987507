// How mastery is gained, kept and lost.

#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "model/student/student.h"
#include "tests/model/practice_log.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

class Mastering : public ::testing::Test {
 protected:
  Mastering() { model.dynamics.rates.forgetting = 0.1; }

  Student Now() const { return Student(model, log); }

  void AnswerRightUntilMastered(int leaf) {
    for (int exercise = 19; !Now().IsMastered(leaf); --exercise) {
      ASSERT_GE(exercise, 0);
      Add(leaf, exercise, 1);
    }
  }

  void Add(int leaf, int exercise, double score, int64_t pause = kMinuteMicros) {
    log.push_back({"k" + std::to_string(leaf) + "-" + std::to_string(exercise), score, 1,
                   ResponseTime::Given(LastTime(log) + pause)});
  }

  Model model = LearningModel();
  std::vector<Response> log;
};

TEST_F(Mastering, IsDatedByTheAnswerThatGainedItAndFadesWhenItSaid) {
  AnswerRightUntilMastered(0);
  const int64_t gained = LastTime(log);
  const MasteredConcept mastered = Now().Mastered().at(0);
  EXPECT_EQ(mastered.since, gained);
  const int64_t fade = mastered.fade_time.value_or(0);
  EXPECT_GE(fade, gained + 7 * kDayMicros);
  EXPECT_LE(mastered.earliest_fade_time.value_or(fade + 1), fade);
  EXPECT_GT(mastered.latest_fade_time.value_or(fade + 1), fade);
  EXPECT_TRUE(Now().IsMastered(0, fade - kMinuteMicros));
  EXPECT_FALSE(Now().IsMastered(0, fade));
  EXPECT_EQ(Now().Mastered(fade + kDayMicros).at(0).fade_time, fade);
}

TEST_F(Mastering, AfterAWeekAwayLastsOnlyWhileProficiencyIsAtTheThreshold) {
  AnswerRightUntilMastered(0);
  EXPECT_NEAR(Now().Mastered().at(0).fade_time.value_or(0), LastTime(log) + 7 * kDayMicros, 2e6);
  model.dynamics.rates.forgetting = 0.3;
  AddSitting(log, 0, 8, 1);
  const AsOf due = Now().Mastered().at(0).fade_time;
  EXPECT_GT(due, LastTime(log) + 8 * kDayMicros);
  EXPECT_NEAR(Now().Diagnose(due)[0].expected, kDefaultMasteryThreshold, 0.03);
}

TEST_F(Mastering, OneExerciseIsNeverEnoughHoweverItIsSpaced) {
  for (const int64_t pause : {kMinuteMicros / 6, kDayMicros}) {
    log.clear();
    for (int repeat = 0; repeat < 60; ++repeat) Add(0, 19, 1, pause);
    EXPECT_THAT(Now().Mastered(), IsEmpty());
  }
}

TEST_F(Mastering, SurvivesASlipButNotARunOfFailures) {
  AnswerRightUntilMastered(0);
  Add(0, 16, 0);
  EXPECT_TRUE(Now().IsMastered(0));
  AddSitting(log, 0, 6, 0);
  EXPECT_FALSE(Now().IsMastered(0));
}

TEST_F(Mastering, IsNotRestoredByAFailedReview) {
  AnswerRightUntilMastered(0);
  const int64_t fade = Now().Mastered().at(0).fade_time.value_or(0);
  Add(0, 19, 0, fade + kDayMicros - LastTime(log));
  EXPECT_FALSE(Now().IsMastered(0));
  EXPECT_EQ(Now().Mastered().at(0).fade_time, fade);
}

TEST_F(Mastering, OnlyARightAnswerOnTheConceptGainsItAndNoRightAnswerLosesIt) {
  int gains = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Student student(model);
    for (const Response& answer : RandomLog(80, random)) {
      const AsOf at = answer.time.IfGiven();
      const Student before = student;
      student.Take(answer);
      for (int leaf = 0; leaf < 4; ++leaf) {
        if (before.IsMastered(leaf, at) == student.IsMastered(leaf, at)) continue;
        ASSERT_EQ(student.IsMastered(leaf, at), answer.score == 1);
        if (answer.score == 0) continue;
        ++gains;
        EXPECT_TRUE(answer.exercise.starts_with("k" + std::to_string(leaf)));
      }
    }
  }
  EXPECT_GT(gains, 20);
}

TEST_F(Mastering, NewModelHonoursItUnlessItClearlyContradictsIt) {
  AnswerRightUntilMastered(0);
  const std::vector<MasteryRecord> records = Now().Records();
  const MasteredConcept granted = Now().Mastered().at(0);
  model.typical.difficulty(0) += 0.6;
  ASSERT_FALSE(Now().IsMastered(0));
  const Student honoured(model, log, {.recorded = records});
  EXPECT_TRUE(honoured.IsMastered(0));
  EXPECT_EQ(honoured.Mastered().at(0).since, granted.since);
  model.typical.difficulty(0) += 3;
  EXPECT_FALSE(Student(model, log, {.recorded = records}).IsMastered(0));
}

TEST_F(Mastering, ReplyAboutThePastKnowsNothingOfLaterAnswers) {
  AnswerRightUntilMastered(0);
  const int64_t then = LastTime(log);
  const std::vector<MasteredConcept> forecast = Now().Mastered(then);
  AddSitting(log, 0, 8, 0, kDayMicros);
  const std::vector<MasteryRecord> records = Now().Records();
  ASSERT_FALSE(Now().IsMastered(0));
  EXPECT_EQ(Student(model, log, {.recorded = records}, then).Mastered(then), forecast);
}

TEST_F(Mastering, RangeOfAMasteryThatIsHeldDoesNotStartBeforeTheLastAnswer) {
  AnswerRightUntilMastered(0);
  Add(1, 10, 1, Now().Mastered().at(0).fade_time.value_or(0) - kMinuteMicros - LastTime(log));
  EXPECT_EQ(Now().Mastered().at(0).earliest_fade_time, LastTime(log));
}

TEST_F(Mastering, WhereAbilityStandsStillLaterAnswersLeaveItsDate) {
  model.dynamics = {};
  AddSitting(log, 2, 6, 1);
  const AsOf since = Now().Mastered().at(0).since;
  EXPECT_LT(since, LastTime(log));
  Add(2, 10, 1);
  Add(2, 13, 0);
  EXPECT_EQ(Now().Mastered().at(0).since, since);
}

TEST_F(Mastering, NothingFadesWithoutTimesOrWithoutDynamics) {
  AddSitting(log, 2, 12, 1);
  model.dynamics = {};
  EXPECT_THAT(Now().Mastered(),
              ElementsAre(FieldsAre(2, true, ::testing::Ne(AsOf()), AsOf(), AsOf(), AsOf())));
  model = LearningModel();
  for (Response& each : log) each.time = {};
  EXPECT_THAT(Now().Mastered(), ElementsAre(FieldsAre(2, true, AsOf(), AsOf(), AsOf(), AsOf())));
}

}  // namespace
}  // namespace cogd
