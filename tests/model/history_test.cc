// A student's proficiency over time.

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
using ::testing::IsEmpty;

class OverTime : public ::testing::Test {
 protected:
  double ProficiencyAt(int node, AsOf at, AttemptPolicy policy = AttemptPolicy::kAll) const {
    return Student(model, Observe(model, log, policy, at), {.mastery_threshold = kThreshold})
        .Diagnose(at)[node]
        .expected;
  }

  static constexpr double kThreshold = 0.8;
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

}  // namespace
}  // namespace cogd
