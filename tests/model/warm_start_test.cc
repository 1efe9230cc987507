#include "model/parameters/warm_start.h"

#include <cmath>
#include <vector>

#include <gmock/gmock.h>

#include "model/evaluation/simulation.h"
#include "model/live/scale.h"
#include "model/student/diagnosis.h"
#include "model/student/predictions.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

Model FitFrom(const Model* start, const DataSet& data, bool only_predicts = false) {
  TrainingOptions options{.device = Device::kCpu, .only_predicts = only_predicts};
  options.recipe.has_corrector = false;
  return Train(data, options, [](std::string_view, double) {}, start);
}

DataSet FirstStudents(const DataSet& all, int count) {
  return all.With({all.responses.begin(), all.responses.begin() + count});
}

double LossOnStudentsFrom(int first, const Model& model, const DataSet& all) {
  double loss = 0;
  double count = 0;
  for (int student = first; student < all.students.size(); ++student) {
    const std::vector<Observation> answers =
        Observe(model, all.ResponsesOf(student), all.attempt_policy);
    const std::vector<double> chances = PredictForward(model, answers);
    for (size_t i = 0; i < chances.size(); ++i, ++count)
      loss += LogLoss(answers[i].score, chances[i]);
  }
  return loss / count;
}

class TwentyRounds : public ::testing::TestWithParam<AttemptPolicy> {};

TEST_P(TwentyRounds, OfOnePercentEndAsGoodAsAColdTraining) {
  const bool has_learning = GetParam() == AttemptPolicy::kAll;
  const DataSet all =
      Simulate({.students = 900, .exercises = 80, .concepts = 6, .has_learning = has_learning})
          .ToDataSet(GetParam());
  Model model = FitFrom(nullptr, FirstStudents(all, 500));
  ASSERT_NE(model.dynamics.IsStill(), has_learning);
  for (int students = 505; students <= 600; students += 5) {
    const DataSet data = FirstStudents(all, students);
    ASSERT_TRUE(CanStartFrom(model, data));
    model = FitFrom(&model, data);
  }
  const Model cold = FitFrom(nullptr, FirstStudents(all, 600));
  EXPECT_LT(LossOnStudentsFrom(600, model, all), LossOnStudentsFrom(600, cold, all) + 0.001);
  EXPECT_EQ(model.exercises[0].response_count, cold.exercises[0].response_count);
}

INSTANTIATE_TEST_SUITE_P(Policies, TwentyRounds,
                         ::testing::Values(AttemptPolicy::kFirst, AttemptPolicy::kAll));

TEST(WarmStart, TwentyLinksThroughASampleEndOnTheScaleThatAllWouldGive) {
  const DataSet all = Simulate({.students = 1800, .exercises = 80, .concepts = 6}).ToDataSet();
  Model by_few = FitFrom(nullptr, FirstStudents(all, 1500));
  Model by_all = by_few;
  for (int students = 1515; students <= 1800; students += 15) {
    const DataSet data = FirstStudents(all, students);
    Model next = FitFrom(&by_all, data);
    KeepScale(by_few, next, data, /*is_warm=*/true);
    by_few = next;
    KeepScale(by_all, next, data, /*is_warm=*/false);
    by_all = next;
  }
  for (int node = 0; node < all.tree.node_count(); ++node) {
    for (const double ability : {-1.0, 1.0}) {
      EXPECT_NEAR(TypicalCurve(by_few, node).ExpectedScore(Gaussian{ability, 0}),
                  TypicalCurve(by_all, node).ExpectedScore(Gaussian{ability, 0}), 0.005);
    }
  }
}

TEST(WarmStart, ModelThatOnlyPredictsDoesSoLikeAWholeOne) {
  const DataSet all =
      Simulate({.students = 200, .exercises = 40, .concepts = 4, .has_learning = true})
          .ToDataSet(AttemptPolicy::kAll);
  const Model start = FitFrom(nullptr, FirstStudents(all, 140));
  const DataSet data = FirstStudents(all, 150);
  const Model bare = FitFrom(&start, data, /*only_predicts=*/true);
  EXPECT_EQ(bare.neighbours.row_count(), 0);
  EXPECT_EQ(LossOnStudentsFrom(150, bare, all),
            LossOnStudentsFrom(150, FitFrom(&start, data), all));
}

TEST(WarmStart, IsOnlyForACourseWhoseLabelsWouldComeOutTheSame) {
  const DataSet all = Simulate({.students = 200, .exercises = 80, .concepts = 4}).ToDataSet();
  const DataSet data = FirstStudents(all, 100);
  const Model model = FitFrom(nullptr, data);
  EXPECT_TRUE(CanStartFrom(model, FirstStudents(all, 110)));
  EXPECT_FALSE(CanStartFrom(model, FirstStudents(all, 140)));
  const auto can_after = [&](void (*change)(DataSet&)) {
    DataSet changed = data;
    change(changed);
    return CanStartFrom(model, changed);
  };
  EXPECT_FALSE(can_after([](DataSet& it) { it.labels[0].ruled_out = {3}; }));
  EXPECT_FALSE(can_after([](DataSet& it) { it.catalogue.exercises["new"].text = "Add 2 and 2"; }));
  EXPECT_FALSE(can_after([](DataSet& it) { it.attempt_policy = AttemptPolicy::kAll; }));
  EXPECT_FALSE(can_after([](DataSet& it) {
    std::vector<Concept> concepts = it.tree.concepts();
    concepts.push_back({"new"});
    it.tree = ConceptTree(concepts);
  }));
  EXPECT_TRUE(can_after([](DataSet& it) { it.unanswered_labels["new"].given = {0}; }));
}

TEST(WarmStart, NewExercisesGetTheConceptsOfThosePractisedWithThem) {
  const SimulatedCourse course =
      Simulate({.students = 500, .exercises = 120, .concepts = 6, .answers_per_student = 40});
  const DataSet all = course.ToDataSet();
  const auto is_new = [&](int exercise) {
    return exercise % 10 == 0 && all.labels[exercise].given.empty();
  };
  std::vector<std::vector<NumberedResponse>> rows = all.responses;
  for (std::vector<NumberedResponse>& row : rows) {
    std::erase_if(row, [&](const NumberedResponse& each) { return is_new(each.exercise); });
  }
  const Model start = FitFrom(nullptr, all.With(rows));
  ASSERT_TRUE(CanStartFrom(start, all));
  const Model model = FitFrom(&start, all);
  for (int exercise = 0; exercise < all.exercises.size(); ++exercise) {
    if (!is_new(exercise)) continue;
    EXPECT_EQ(model.exercises[exercise].inferred[0].dimension,
              course.true_labels.at(all.exercises.ids()[exercise]).given[0]);
  }
}

}  // namespace
}  // namespace cogd
