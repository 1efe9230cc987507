#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/checks/exercise_flags.h"
#include "model/evaluation/simulation.h"
#include "model/student/diagnosis.h"
#include "model/student/predictions.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;

class ExerciseChecks : public ::testing::Test {
 protected:
  Model Trained() const {
    DataSet data = course_.ToDataSet();
    data.catalogue = catalogue_;
    return Train(data, {.device = Device::kCpu, .recipe = ParseRecipe("dcd", "no-dcd+no-dynamics")},
                 [](std::string_view, double) {});
  }

  const std::string& Id(int exercise) const { return course_.exercise_ids[exercise]; }

  SimulatedCourse course_ = Simulate({.students = 600,
                                      .exercises = 30,
                                      .concepts = 3,
                                      .answers_per_student = 30,
                                      .label_share = 1});
  Catalogue catalogue_;
  std::mt19937 random_{1};
};

TEST_F(ExerciseChecks, FindEachPlantedFaultAndNoOther) {
  constexpr int64_t kHour = 3'600'000'000;
  for (SimulatedResponse& response : course_.responses) {
    response.time = ResponseTime::Given(response.student * kHour);
    if (response.exercise == 0) response.is_right = !response.is_right;
    if (response.exercise == 1) response.is_right |= random_() % 50 > 0;
    if (response.exercise == 2) response.is_right &= random_() % 8 == 0;
    // Its solution got around.
    if (response.exercise == 3 && response.student >= 400) response.is_right |= random_() % 5 > 0;
  }
  catalogue_.exercises = {{Id(4), {"What is the area of a circle of radius 3?"}},
                          {Id(5), {"<p>What is the area of a circle of radius 3</p>"}},
                          {Id(6), {"What is the area of a circle of radius 4?"}}};
  const Model model = Trained();
  const auto flags = [&](int exercise) { return FlagsOf(model, model.FindExercise(Id(exercise))); };
  EXPECT_THAT(flags(0), Contains(ExerciseFlag::kWrongKey));
  EXPECT_THAT(flags(1), ElementsAre(ExerciseFlag::kTooEasy));
  EXPECT_THAT(flags(2), ElementsAre(ExerciseFlag::kTooHard));
  EXPECT_THAT(flags(3), ElementsAre(ExerciseFlag::kDrifted));
  const ExerciseStatistics& drifted = model.FindExercise(Id(3)).statistics;
  EXPECT_LT(drifted.drift, 0);
  EXPECT_NEAR(drifted.drift_micros, 400 * kHour, 30 * kHour);
  EXPECT_THAT(flags(4), Contains(ExerciseFlag::kNearDuplicate));
  EXPECT_THAT(flags(5), Contains(ExerciseFlag::kNearDuplicate));
  for (int sound = 6; sound < 30; ++sound) {
    EXPECT_THAT(flags(sound),
                ::testing::IsSubsetOf({ExerciseFlag::kTooEasy, ExerciseFlag::kTooHard}));
  }
}

TEST_F(ExerciseChecks, KnownChoicesKeepGuessesOutOfProficiency) {
  for (SimulatedResponse& response : course_.responses) response.is_right |= random_() % 3 == 0;
  const auto bias = [&] {
    const Model model = Trained();
    const DataSet data = course_.ToDataSet();
    double sum = 0;
    for (int student = 0; student < data.students.size(); ++student) {
      sum += Student(model, Observe(model, data.responses[student]))
                 .Diagnose()[model.tree.NodeOfLeaf(0)]
                 .expected -
             course_.true_proficiency(student, 0);
    }
    return sum / data.students.size();
  };
  const double uncorrected = bias();
  EXPECT_GT(uncorrected, 0.1);
  for (const std::string& id : course_.exercise_ids) catalogue_.exercises[id].choices = 3;
  EXPECT_NEAR(bias(), 0, uncorrected / 2);
}

TEST_F(ExerciseChecks, AuthorsDifficultyPlacesANewExerciseAndYieldsToAnswers) {
  catalogue_.exercises = {{"easy", {.expected_score = 0.9}},
                          {"hard", {.choices = 4, .expected_score = 0.4}},
                          {"plain", {.choices = 4}}};
  const Model model = Trained();
  const Student stranger(model);
  EXPECT_NEAR(stranger.ExpectedScore("easy"), 0.9, 0.08);
  // An author may be wrong, so the estimate goes most of the way from a typical exercise's.
  const double typical = stranger.ExpectedScore("plain");
  EXPECT_GT(stranger.ExpectedScore("hard"), 0.4);
  EXPECT_LT(stranger.ExpectedScore("hard"), (0.4 + typical) / 2);

  const double fitted = model.FindExercise(Id(0)).curve.difficulty;
  catalogue_.exercises[Id(0)].expected_score = Sigmoid(-fitted - 1);
  EXPECT_NEAR(Trained().FindExercise(Id(0)).curve.difficulty, fitted, 0.1);
}

TEST_F(ExerciseChecks, KeepNoStatisticsOfFewerThanFiveStudents) {
  std::erase_if(course_.responses, [](const SimulatedResponse& each) {
    return each.exercise < 2 && each.student >= 4 + each.exercise;
  });
  const Model model = Trained();
  EXPECT_EQ(model.FindExercise(Id(0)).statistics, ExerciseStatistics{});
  EXPECT_GT(model.FindExercise(Id(1)).statistics.slope_error, 0);
}

}  // namespace
}  // namespace cogd
