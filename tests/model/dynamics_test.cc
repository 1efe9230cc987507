#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include <gmock/gmock.h>
#include <omp.h>

#include "model/course/practice_or_exam.h"
#include "model/evaluation/simulation.h"
#include "model/format/model_bytes.h"
#include "model/parameters/warm_start.h"
#include "model/student/student.h"
#include "model/training/pipeline.h"
#include "tests/model/practice_log.h"

namespace cogd {
namespace {

constexpr SimulationOptions kLearners = {.students = 200,
                                         .exercises = 60,
                                         .concepts = 4,
                                         .answers_per_student = 100,
                                         .label_share = 1,
                                         .has_learning = true};

Model TrainFilter(const DataSet& data) {
  return Train(data, {.device = Device::kCpu, .recipe = ParseRecipe("dcd", "no-dcd+no-corrector")},
               [](std::string_view, double) {});
}

struct PathErrors {
  double rmse = 0;
  double coverage = 0;
};

// On students whom the model has not seen.
PathErrors ErrorsOnThePath(const Model& model, const SimulatedCourse& course, int first_student,
                           AttemptPolicy policy) {
  const DataSet data = course.ToDataSet(AttemptPolicy::kAll);
  PathErrors sums;
  double count = 0;
  for (const auto& [student, time, truths] : course.true_path) {
    if (student < first_student) continue;
    const std::vector<Proficiency> diagnosis =
        Student(model, Observe(model, data.ResponsesOf(student), policy, time)).Diagnose(time);
    for (int leaf = 0; leaf < std::ssize(truths); ++leaf, ++count) {
      const Proficiency& estimate = diagnosis[model.tree.NodeOfLeaf(leaf)];
      sums.rmse += std::pow(estimate.expected - truths[leaf], 2);
      sums.coverage += estimate.lower <= truths[leaf] && truths[leaf] <= estimate.upper ? 1 : 0;
    }
  }
  return {std::sqrt(sums.rmse / count), sums.coverage / count};
}

TEST(Dynamics, FollowStudentsWhoLearnByOtherRules) {
  constexpr int kTrained = 160;
  const SimulatedCourse course = Simulate(kLearners);
  SimulatedCourse seen = course;
  std::erase_if(seen.responses, [](const auto& each) { return each.student >= kTrained; });
  const PathErrors moving = ErrorsOnThePath(TrainFilter(seen.ToDataSet(AttemptPolicy::kAll)),
                                            course, kTrained, AttemptPolicy::kAll);
  for (SimulatedResponse& response : seen.responses) response.time = {};
  const PathErrors still =
      ErrorsOnThePath(TrainFilter(seen.ToDataSet()), course, kTrained, AttemptPolicy::kFirst);
  EXPECT_LT(moving.rmse, 0.75 * still.rmse);
  EXPECT_NEAR(moving.coverage, 0.9, 0.05);
}

TEST(Dynamics, FromOrderAloneHaveLearningButNoForgetting) {
  SimulatedCourse course = Simulate(kLearners);
  for (SimulatedResponse& response : course.responses) response.time = {};
  const Model model = TrainFilter(course.ToDataSet(AttemptPolicy::kAll));
  ASSERT_FALSE(model.dynamics.IsStill());
  // Students try a concept about 25 times, and keep about one logit.
  const Rates& rates = model.dynamics.rates;
  EXPECT_NEAR(rates.learning * std::log(1 + 25 * rates.learning_pace), 1.07, 0.25);
  EXPECT_EQ(model.dynamics.rates.forgetting, 0);
}

TEST(Dynamics, AreLeftOutIfAbilityStandsStillOverManySittings) {
  SimulatedCourse exam = Simulate({.students = 600,
                                   .exercises = 30,
                                   .concepts = 3,
                                   .answers_per_student = 30,
                                   .label_share = 1});
  const Model untimed = TrainFilter(exam.ToDataSet());
  for (SimulatedResponse& each : exam.responses) {
    each.time = ResponseTime::Given(kTermStart + each.exercise / 10 * kDayMicros);
  }
  const DataSet data = exam.ToDataSet(AttemptPolicy::kAll);
  ASSERT_TRUE(IsPractice(data));
  EXPECT_FALSE(CanStartFrom(untimed, exam.ToDataSet()));
  const Model timed = TrainFilter(data);
  EXPECT_TRUE(timed.dynamics.IsStill());
  EXPECT_EQ(timed.population.loadings, untimed.population.loadings);
}

TEST(Dynamics, DoNotDependOnTheNumberOfThreads) {
  SimulationOptions options = kLearners;
  options.students = 60;
  const DataSet data = Simulate(options).ToDataSet(AttemptPolicy::kAll);
  omp_set_num_threads(1);
  const Model alone = TrainFilter(data);
  ASSERT_FALSE(alone.dynamics.IsStill());
  omp_set_num_threads(3);
  EXPECT_TRUE(EncodeModel(TrainFilter(data)) == EncodeModel(alone));
}

TEST(Dynamics, TrainOnAHandfulOfAnswers) {
  for (const int students : {1, 2, 7}) {
    SimulationOptions options = kLearners;
    options.students = students;
    options.answers_per_student = 10;
    EXPECT_TRUE(TrainFilter(Simulate(options).ToDataSet(AttemptPolicy::kAll)).IsFinite());
  }
}

}  // namespace
}  // namespace cogd
