// Exercises that learn between trainings.

#include "model/live/live_course.h"

#include <cmath>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/student/student.h"
#include "tests/model/practice_log.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

class BetweenTrainings : public ::testing::Test {
 protected:
  void Start(Model model) {
    for (Exercise& exercise : model.exercises) exercise.curve.difficulty_variance = 0.5;
    live.emplace(std::make_shared<const Model>(std::move(model)), AttemptPolicy::kAll);
    stored.clear();
  }

  double Take(const std::string& student, const std::string& exercise, double score) {
    stored[student].push_back({exercise, score, 1, ResponseTime::Given(now += kMinuteMicros)});
    return Live().Take(student, stored[student].back());
  }

  // As a server makes it. It lasts until the next call.
  Student Served(const std::string& student) {
    std::vector<Response> attempts = stored[student];
    Live().Recall(student, attempts);
    current = Live().Current();
    return Student(current->model, attempts);
  }

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): every test starts it.
  LiveCourse& Live() { return *live; }

  std::optional<LiveCourse> live;
  std::shared_ptr<const LiveModel> current;
  std::map<std::string, std::vector<Response>> stored;
  int64_t now = kTermStart;
};

TEST_F(BetweenTrainings, NewExercisesFindTheirDifficultyAndDiscrimination) {
  Start(EvenModel(1, 20));
  std::mt19937 random(1);
  std::normal_distribution<> normal;
  for (int number = 0; number < 600; ++number) {
    const double ability = normal(random);
    const auto answer = [&](const std::string& exercise, double logit) {
      Take(std::to_string(number), exercise, std::bernoulli_distribution(Sigmoid(logit))(random));
    };
    for (int known = 0; known < 20; ++known) {
      answer("k0-" + std::to_string(known), ability + 3 - 6.0 * known / 19);
    }
    answer("hard", ability - 1.5);
    answer("coin", 0);
  }
  const Model& model = (current = Live().Current())->model;
  EXPECT_NEAR(model.FindExercise("hard").curve.ExpectedScore({0, 1}), 0.22, 0.04);
  EXPECT_EQ(model.FindExercise("hard").response_count, 600);
  EXPECT_NEAR(model.FindExercise("coin").curve.difficulty, 0, 0.2);
  EXPECT_LT(model.FindExercise("coin").curve.discrimination, 0.35);
  EXPECT_GT(model.FindExercise("hard").curve.discrimination, 0.7);
  EXPECT_LT(Live().accuracy().log_loss(), Live().accuracy().constant_log_loss() - 0.1);
}

TEST_F(BetweenTrainings, ForecastIsTheServedPredictionAndOthersNeverMoveAStudent) {
  Start(LearningModel());
  std::mt19937 random(2);
  Take("idle", "k0-9", 1);
  Take("idle", "new", 0);
  const double idle = Served("idle").Diagnose()[0].expected;
  const double first_prediction = Served("idle").ExpectedScore("k1-9");
  for (int answer = 0; answer < 300; ++answer) {
    const std::string student = std::to_string(random() % 5);
    const std::string exercise =
        random() % 5 == 0 ? "new" : "k" + std::to_string(random() % 4) + "-9";
    const double predicted = Served(student).ExpectedScore(exercise, now + kMinuteMicros);
    ASSERT_NEAR(Take(student, exercise, random() % 4 == 0), predicted, 1e-12);
  }
  EXPECT_EQ(Served("idle").Diagnose()[0].expected, idle);
  EXPECT_LT(Served("idle").ExpectedScore("k1-9"), first_prediction - 0.02);
}

TEST_F(BetweenTrainings, HeldModelNeverChangesAndEveryCopyCatchesUp) {
  Start(LearningModel());
  std::mt19937 random(3);
  std::vector<std::pair<std::shared_ptr<const LiveModel>, std::vector<Exercise>>> held;
  for (int answer = 1; answer <= 200; ++answer) {
    Take(std::to_string(answer), "new-" + std::to_string(random() % 30), random() % 2 == 0 ? 1 : 0);
    const std::shared_ptr<const LiveModel> newest = Live().Current();
    int64_t learnt = 0;
    for (int number = 80; number < newest->model.exercise_ids.size(); ++number) {
      const Exercise& exercise = newest->model.exercises[number];
      learnt += exercise.response_count;
      ASSERT_FLOAT_EQ(newest->curves.CurveOf(number).difficulty, exercise.curve.difficulty);
    }
    ASSERT_EQ(learnt, answer);
    held.emplace_back(newest, newest->model.exercises);
    for (const auto& [copy, then] : held) ASSERT_TRUE(copy->model.exercises == then);
    std::erase_if(held, [&](const auto&) { return random() % 4 == 0; });
  }
}

TEST_F(BetweenTrainings, InAnExamRepeatsTeachNothingAndEqualPapersGetEqualResults) {
  Start(EvenModel(1, 20));
  for (const std::string student : {"early", "a", "b", "c", "late"}) {
    Take(student, "new", student.size() > 1 ? 1 : 0);
    Take(student, "k0-9", 0);
  }
  EXPECT_EQ(Served("early").Diagnose()[0].expected, Served("late").Diagnose()[0].expected);
  const Exercise before = current->model.FindExercise("new");
  for (int repeat = 0; repeat < 20; ++repeat) Take("a", "new", 1);
  EXPECT_TRUE(Live().Current()->model.FindExercise("new") == before);
}

}  // namespace
}  // namespace cogd
