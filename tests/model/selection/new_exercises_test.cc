#include "model/selection/new_exercises.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/selection/selection.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

// The exercises of k3 are new, and so uninformative that no test would choose them.
class NewExercises : public ::testing::Test {
 protected:
  NewExercises() {
    for (Exercise& exercise : model.exercises) {
      const bool is_new = exercise.labels.given.front() == 3;
      exercise.response_count = kAnswersToCalibrate - (is_new ? 1 : 0);
      if (is_new) exercise.curve.discrimination = 0.01;
    }
  }

  // Gives a test one exercise at a time, and returns the new ones among them.
  std::vector<std::string> NewInTest(int length, double score = 1) const {
    SelectionRequest asked = request;
    std::vector<std::string> ids;
    for (int i = 0; i < length; ++i) {
      const std::string id = SelectNext(model, asked).picks.at(0).exercise_id;
      asked.test.push_back({id, i == 0 ? score : i % 2});
      if (id.starts_with("k3-")) ids.push_back(id);
    }
    return ids;
  }

  Model model = EvenModel(4, 20);
  SelectionRequest request{.constraints = {.new_exercise_share = 0.25}};
};

TEST_F(NewExercises, GetTheirShareOfEveryTestAndTheSameOnesAgain) {
  for (request.constraints.seed = 0; request.constraints.seed < 5; ++request.constraints.seed) {
    EXPECT_EQ(NewInTest(20).size(), 5);
    EXPECT_EQ(NewInTest(20), NewInTest(20));
  }
  request.constraints.new_exercise_share = 0;
  EXPECT_EQ(NewInTest(20).size(), 0);
}

TEST_F(NewExercises, GetTheirShareOfOneReply) {
  request.count = 20;
  const auto is_new = [](const Pick& pick) { return pick.exercise_id.starts_with("k3-"); };
  EXPECT_EQ(std::ranges::count_if(SelectNext(model, request).picks, is_new), 5);
}

TEST_F(NewExercises, GetTheirShareWhenAnswersAreOnlyStored) {
  std::vector<Response> history;
  int count = 0;
  for (int i = 0; i < 20; ++i) {
    history.push_back({SelectNext(model, request, history).picks.at(0).exercise_id, 1});
    count += history.back().exercise.starts_with("k3-") ? 1 : 0;
  }
  EXPECT_EQ(count, 5);
}

TEST_F(NewExercises, DifferBetweenStudentsEvenWithOneSeed) {
  std::set<std::string> shown;
  for (int student = 0; student < 20; ++student) shown.insert(NewInTest(8, student / 20.0).back());
  EXPECT_GE(shown.size(), 8);
}

TEST_F(NewExercises, GiveWayToQuotasAndToTheChosenConcepts) {
  request.constraints.new_exercise_share = 1;
  request.constraints.quotas = {{.node = 3, .max = 2}};
  EXPECT_EQ(NewInTest(10).size(), 2);
  request.nodes = {0};
  EXPECT_EQ(NewInTest(10).size(), 0);
}

}  // namespace
}  // namespace cogd
