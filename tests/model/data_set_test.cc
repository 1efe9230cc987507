#include "model/course/data_set.h"

#include <stdexcept>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "model/evaluation/simulation.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::Gt;

TEST(DataSet, FirstAttemptCountsAndAnswersKeepTheirOrder) {
  DataSetBuilder builder;
  builder.Add("zoe", {"y", 0});
  builder.Add("al", {"x", 0.5});
  builder.Add("zoe", {"x", 1});
  builder.Add("zoe", {"y", 1});
  const DataSet data = std::move(builder).Build(ConceptTree({Concept{"c"}}),
                                                {{"y", {.given = {0}}}, {"unanswered", {{0}}}});
  EXPECT_THAT(data.students.ids(), ElementsAre("al", "zoe"));
  EXPECT_THAT(data.exercises.ids(), ElementsAre("x", "y"));
  EXPECT_THAT(data.labels, ElementsAre(Labels{}, Labels{.given = {0}}));
  EXPECT_THAT(data.scores.Row(0), ElementsAre(Entry{0, 0.5}));
  EXPECT_THAT(data.scores.Row(1), ElementsAre(Entry{1, 0}, Entry{0, 1}));
}

TEST(Simulation, OneSeedGivesOneCourse) {
  const auto scores = [](uint64_t seed) {
    return Simulate({.students = 20, .seed = seed}).ToDataSet().scores;
  };
  EXPECT_EQ(scores(1), scores(1));
  EXPECT_NE(scores(1), scores(2));
}

TEST(Simulation, GivesTheAskedShareOfLabels) {
  const SimulatedCourse course = Simulate({.students = 1, .exercises = 200, .label_share = 0.25});
  EXPECT_EQ(course.given_labels.size(), 50);
  EXPECT_EQ(course.true_labels.size(), 200);
  for (const auto& [id, labels] : course.given_labels) EXPECT_EQ(labels, course.true_labels.at(id));
}

TEST(Simulation, ExercisesHaveUpToTheAskedNumberOfConcepts) {
  std::vector<int> by_count(4);
  for (const auto& [id, labels] :
       Simulate({.students = 1, .concepts_per_exercise = 3}).true_labels) {
    ++by_count.at(labels.given.size());
  }
  EXPECT_THAT(by_count, ElementsAre(0, Gt(70), Gt(70), Gt(70)));
}

TEST(Simulation, FixedTestIsTakenWholeByAll) {
  const DataSet data =
      Simulate({.students = 5, .exercises = 40, .answers_per_student = 40}).ToDataSet();
  EXPECT_THAT(data.scores.starts, ElementsAre(0, 40, 80, 120, 160, 200));
}

TEST(Simulation, ImpossibleCourseIsRefused) {
  EXPECT_THROW(Simulate({.exercises = 10, .concepts = 11}), std::invalid_argument);
  EXPECT_THROW(Simulate({.concepts = 2, .concepts_per_exercise = 3}), std::invalid_argument);
}

}  // namespace
}  // namespace cogd
