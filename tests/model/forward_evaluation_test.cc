#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "model/evaluation/forward_figures.h"
#include "model/evaluation/simulation.h"
#include "tests/model/through_trainer_input.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;

class Learners : public ::testing::Test {
 protected:
  const SimulationOptions options{.students = 200,
                                  .exercises = 60,
                                  .concepts = 3,
                                  .answers_per_student = 90,
                                  .has_learning = true};
  const SimulatedCourse course = Simulate(options);
  const DataSet whole = course.ToDataSet(AttemptPolicy::kAll);
};

TEST_F(Learners, RepeatExercisesOverWeeksAndInOrderOfTime) {
  constexpr double kMicrosPerWeek = 7 * 86400e6;
  EXPECT_EQ(Simulate(options).ToDataSet(AttemptPolicy::kAll).responses, whole.responses);
  EXPECT_GT(whole.CountResponses(), 1.5 * whole.scores.entries.size());
  Mean weeks;
  for (const std::vector<NumberedResponse>& row : whole.responses) {
    const auto time_of = [](const NumberedResponse& each) { return each.time.IfGiven(); };
    EXPECT_TRUE(std::ranges::is_sorted(row, {}, time_of));
    weeks.Add(static_cast<double>(row.back().time.unix_micros - row.front().time.unix_micros) /
              kMicrosPerWeek);
  }
  EXPECT_GT(weeks.value(), 3);
}

TEST_F(Learners, GainDuringSittingsAndLoseBetweenThem) {
  Mean gain;
  for (size_t point = 1; point < course.true_path.size(); ++point) {
    const PathPoint& before = course.true_path[point - 1];
    const PathPoint& after = course.true_path[point];
    if (before.student != after.student) continue;
    for (int leaf = 0; leaf < options.concepts; ++leaf) {
      const double change = after.proficiency[leaf] - before.proficiency[leaf];
      if (point % 2 == 1) {
        gain.Add(change);
      } else {
        ASSERT_LE(change, 0);
      }
    }
  }
  EXPECT_GT(gain.value(), 0.02);
}

// With many exercises few answers are repeats, and the mean exercise is close to the typical one.
TEST(LearnersTruth, IsTheScoreToExpectOnANewExercise) {
  const SimulatedCourse course = Simulate({.students = 4000,
                                           .exercises = 2000,
                                           .concepts = 1,
                                           .answers_per_student = 30,
                                           .has_learning = true});
  std::map<int, const SimulatedResponse*> openings;  // By the path's point before the sitting.
  auto response = course.responses.begin();
  for (int point = 0; point < std::ssize(course.true_path); point += 2) {
    const PathPoint& start = course.true_path[point];
    while (response->student < start.student || response->time.unix_micros < start.unix_micros) {
      ++response;
    }
    openings[point] = &*response;
  }
  std::vector<Outcome> outcomes;
  outcomes.reserve(openings.size());
  for (const auto& [point, opening] : openings) {
    outcomes.push_back({course.true_path[point].proficiency[0], opening->is_right ? 1.0 : 0.0});
  }
  const PredictionFigures figures = MeasurePredictions(outcomes);
  EXPECT_LT(figures.calibration_error, 0.035);
  EXPECT_GT(figures.auc, 0.7);
}

TEST_F(Learners, FoldsAndTheTrainerKeepThePolicyAndTheTimes) {
  const Fold fold = MakeFold(whole, course.true_labels, {});
  EXPECT_TRUE(fold.held_out[0].at.has_value());
  EXPECT_TRUE(fold.training.responses[0][0].time.is_given);
  const DataSet copy = ThroughTrainerInput(fold.training).data;
  EXPECT_EQ(copy.attempt_policy, AttemptPolicy::kAll);
  EXPECT_EQ(copy.responses, fold.training.responses);
  EXPECT_FALSE(
      MakeFold(whole, {}, {.shuffles_order = true}).training.responses[0][0].time.is_given);
}

TEST_F(Learners, NoAttemptAtAHeldOutExerciseStaysInTraining) {
  const Fold fold = MakeFold(whole, {}, {});
  EXPECT_EQ(fold.training.scores.entries.size() + fold.held_out.size(),
            whole.scores.entries.size());
  for (const auto& [student, exercise] : ToQueries(fold.training, fold.held_out).pairs) {
    ASSERT_EQ(std::ranges::count(fold.training.scores.Row(student), exercise, &Entry::column), 0);
  }
}

TEST_F(Learners, ChosenStudentsAreHeldOutWithEveryAttempt) {
  IdIndex chosen;
  chosen.Add(whole.students.ids()[7]);
  const Fold fold = MakeStudentFold(whole, {}, {.attempt_policy = AttemptPolicy::kFirst}, chosen);
  EXPECT_THAT(HeldOutStudents(fold),
              ElementsAre(Field(&HeldOutStudent::answers, whole.ResponsesOf(7))));
  EXPECT_EQ(fold.training.CountResponses(),
            whole.scores.entries.size() - whole.scores.Row(7).size());
}

TEST(ForwardQueries, KeepTheLabelsOfExercisesThatOnlyNewStudentsAnswered) {
  DataSetBuilder builder;
  builder.Add("old", {"x", 1});
  Fold fold{.labels = {{"y", {{1}}}}};
  fold.training = std::move(builder).Build(ConceptTree({{"a"}, {"b"}}), fold.labels);
  const std::vector<HeldOutStudent> students = {{"new", {{"y", 1}, {"z", 0}, {"x", 1}, {"y", 0}}}};
  const Queries queries =
      ThroughTrainerInput(fold.training, ToForwardQueries(fold, students)).queries;
  EXPECT_THAT(queries.new_exercises, ElementsAre(Labels{{1}}));
  EXPECT_THAT(queries.new_students,
              ElementsAre(std::vector<NumberedResponse>{{2, 1}, {1, 0}, {0, 1}, {2, 0}}));
}

TEST(ForwardFigures, FirstAucLeavesOutEachStudentsRepeats) {
  const std::vector<HeldOutStudent> students = {{"p", {{"x", 0}, {"x", 1}, {"y", 1}}},
                                                {"q", {{"x", 1}, {"x", 0}}}};
  const ForwardFigures figures = MeasureForward(std::vector{0.4, 0.1, 0.6, 0.3, 0.9}, students);
  EXPECT_DOUBLE_EQ(figures.auc, 1.0 / 6);
  EXPECT_DOUBLE_EQ(figures.first_auc, 0.5);
  EXPECT_DOUBLE_EQ(figures.accuracy, 0.4);
}

}  // namespace
}  // namespace cogd
