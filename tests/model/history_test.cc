// A student's proficiency over time, and the concepts that fade.

#include "model/student/history.h"

#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "model/student/student.h"
#include "tests/model/practice_log.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

class OverTime : public ::testing::Test {
 protected:
  double ProficiencyAt(int node, AsOf at, AttemptPolicy policy = AttemptPolicy::kAll) const {
    return Student(model, Observe(model, log, policy, at), {.mastery_threshold = kThreshold})
        .Diagnose(at)[node]
        .expected;
  }

  std::vector<MasteredConcept> Mastered(AsOf at = {}) const {
    return Student(model, Observe(model, log, AttemptPolicy::kAll, at),
                   {.mastery_threshold = kThreshold, .dates_fading = true})
        .Mastered(at);
  }

  static constexpr double kThreshold = 0.8;
  static constexpr int64_t kMoment = 2'000'000;  // A fall is dated to within a second.
  Model model = LearningModel();
  std::vector<Response> log;
};

TEST_F(OverTime, EachPointIsTheDiagnosisAsOfItsTime) {
  std::mt19937 random(1);
  for (const AttemptPolicy policy :
       {AttemptPolicy::kFirst, AttemptPolicy::kLatest, AttemptPolicy::kBest, AttemptPolicy::kAll}) {
    log = RandomLog(30, random);
    const std::vector<HistoryPoint> points = TraceHistory(model, log, {.attempt_policy = policy});
    ASSERT_EQ(points.size(), log.size());
    for (const HistoryPoint& point : points) {
      EXPECT_EQ(point.time, log[point.attempts - 1].time.IfGiven());
      EXPECT_EQ(point.diagnosis[1].expected, ProficiencyAt(1, point.time, policy));
    }
  }
}

TEST_F(OverTime, PointsAreEvenlySpacedAndEndWhereAsked) {
  AddSitting(log, 0, 12, 1);
  const auto after = [](int attempts) { return Field(&HistoryPoint::attempts, attempts); };
  EXPECT_THAT(TraceHistory(model, log, {.max_points = 3}),
              ElementsAre(after(4), after(8), after(12)));
  const int64_t end = kTermStart + 6 * kMinuteMicros + 1;
  EXPECT_THAT(TraceHistory(model, log, {.max_points = 3, .end = end}),
              ElementsAre(after(3), after(6), Field(&HistoryPoint::time, end)));
  EXPECT_THAT(TraceHistory(model, log, {.max_points = 1, .end = end}), ElementsAre(after(6)));
  EXPECT_THAT(TraceHistory(model, {}, {}), IsEmpty());
}

TEST_F(OverTime, MasteredConceptFadesWhenItsProficiencyCrossesTheThreshold) {
  AddSitting(log, 1, 8, 0);
  AddSitting(log, 0, 12, 1);
  const std::vector<MasteredConcept> mastered = Mastered();
  ASSERT_THAT(mastered, ElementsAre(Field(&MasteredConcept::node, 0)));
  const int64_t fall = mastered[0].fade_time.value_or(0);
  EXPECT_GT(fall, LastTime(log));
  EXPECT_GE(ProficiencyAt(0, fall - kMoment), kThreshold);
  EXPECT_LT(ProficiencyAt(0, fall), kThreshold);
  EXPECT_NEAR(Mastered(fall + 100 * kDayMicros)[0].fade_time.value_or(0), fall, kMoment);
}

TEST_F(OverTime, FallThatOtherAnswersCauseIsDatedByThoseAnswers) {
  while (ProficiencyAt(0, {}) < kThreshold + 0.02) AddSitting(log, 0, 4, 1);
  const int64_t pause_end = LastTime(log) + 10 * kMinuteMicros;
  for (const int leaf : {1, 2, 3}) AddSitting(log, leaf, 10, 0, 10 * kMinuteMicros);
  ASSERT_GE(ProficiencyAt(0, pause_end - 1), kThreshold);
  ASSERT_LT(ProficiencyAt(0, {}), kThreshold);
  EXPECT_GE(Mastered().at(0).fade_time, pause_end);
}

TEST_F(OverTime, FadeTimeIsTheLastCrossingOnRandomLogs) {
  int checked = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    log = RandomLog(60, random);
    const int64_t now = LastTime(log) + seed * kDayMicros;
    for (const auto& [node, fade_time] : Mastered(now)) {
      const bool is_above = ProficiencyAt(node, now) >= kThreshold;
      ASSERT_EQ(is_above, !fade_time || *fade_time > now);
      if (!fade_time) continue;
      ++checked;
      EXPECT_GE(ProficiencyAt(node, *fade_time - kMoment), kThreshold);
      EXPECT_LT(ProficiencyAt(node, fade_time), kThreshold);
      for (const Response& later : log) {
        if (later.time.unix_micros < fade_time.value_or(0)) continue;
        EXPECT_LT(ProficiencyAt(node, later.time.IfGiven()), kThreshold);
      }
    }
  }
  EXPECT_GT(checked, 20);
}

TEST_F(OverTime, NothingIsDatedWithoutTimesOrWithoutDynamics) {
  AddSitting(log, 2, 12, 1);
  model.dynamics = {};
  EXPECT_THAT(Mastered(), ElementsAre(FieldsAre(2, AsOf())));
  model = LearningModel();
  for (Response& each : log) each.time.is_given = false;
  EXPECT_THAT(Mastered(), ElementsAre(FieldsAre(2, AsOf())));
}

}  // namespace
}  // namespace cogd
