#include <cmath>
#include <limits>
#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "model/evaluation/figures.h"
#include "model/evaluation/folds.h"
#include "model/evaluation/simulation.h"

namespace cogd {
namespace {

using ::testing::Each;
using ::testing::FieldsAre;
using ::testing::IsNan;

class Folds : public ::testing::Test {
 protected:
  const SimulatedCourse course = Simulate({.students = 30, .exercises = 100, .label_share = 1});
  const DataSet whole = course.ToDataSet();
};

TEST_F(Folds, HoldOutEachAnswerOnceAndNeverTrainOnIt) {
  std::map<std::pair<std::string, std::string>, int> times_held_out;
  for (int number = 0; number < kFoldCount; ++number) {
    const Fold fold = MakeFold(whole, course.true_labels, {number, 0.2 * number});
    const DataSet& training = fold.training;
    EXPECT_EQ(training.scores.entries.size() + fold.held_out.size(), whole.scores.entries.size());
    for (const Pair& pair : fold.held_out) ++times_held_out[{pair.student_id, pair.exercise_id}];
    for (const auto& [student, exercise] : ToQueries(training, fold.held_out).pairs) {
      for (const Entry& answer : training.scores.Row(student)) EXPECT_NE(answer.column, exercise);
    }
  }
  EXPECT_EQ(times_held_out.size(), whole.scores.entries.size());
  EXPECT_THAT(times_held_out, Each(::testing::Pair(::testing::_, 1)));
}

TEST_F(Folds, KeepTheShareOfLabelsAndOneForEachConcept) {
  EXPECT_EQ(MakeFold(whole, course.true_labels, {.label_share = 0.3}).labels.size(), 30);
  EXPECT_EQ(MakeFold(whole, course.true_labels, {.label_share = 1}).labels, course.true_labels);
  const Fold fewest = MakeFold(whole, course.true_labels, {.label_share = 0});
  std::set<int> leaves;
  for (const auto& [id, labels] : fewest.labels) leaves.insert(labels.given[0]);
  EXPECT_EQ(fewest.labels.size(), 12);
  EXPECT_EQ(leaves.size(), 12);
  EXPECT_EQ(fewest.training.CountLabelled(), 12);
}

TEST_F(Folds, ShufflingChangesOnlyTheOrder) {
  const SparseRows ordered = MakeFold(whole, {}, {}).training.scores;
  const SparseRows shuffled = MakeFold(whole, {}, {.shuffles_order = true}).training.scores;
  EXPECT_NE(ordered, shuffled);
  EXPECT_EQ(ordered.Transposed(100), shuffled.Transposed(100));
}

// Students p, q and r. Exercise x tests a; y tests a and b; z tests b. Only x's label is given.
class SmallFold : public ::testing::Test {
 protected:
  SmallFold() {
    DataSetBuilder builder;
    builder.Add("p", {"x", 1});
    builder.Add("q", {"x", 0});
    builder.Add("r", {"y", 1});
    builder.Add("r", {"z", 0});
    fold.training = std::move(builder).Build(ConceptTree({{"a"}, {"b"}, {"c"}}), {{"x", {{0}}}});
    fold.held_out = {{"p", "y"}, {"q", "y"}, {"r", "x"}, {"stranger", "x"}};
    fold.held_out_scores = {0, 1, 0, 0.5};
    results.diagnose = [](int student) {
      const std::vector<std::vector<double>> table = {{0.6, 0.3, 0}, {0.2, 0.7, 0}, {0.6, 0.9, 0}};
      std::vector<Proficiency> diagnosis;
      for (const double each : table[student])
        diagnosis.push_back({each, each - 0.15, each + 0.15});
      return StudentResult{diagnosis};
    };
  }

  const LabelsByExercise truth = {{"x", {{0}}}, {"y", {{0, 1}}}, {"z", {{1}}}};
  Fold fold;
  FitResults results{.predictions = {0.2, 0.6, 0.6, 0.9},
                     .inferred = {{}, {{1, 0.9}}, {{2, 0.5}, {1, 0.3}}}};
};

TEST_F(SmallFold, GivesTheFiguresWorkedOutByHand) {
  const Figures figures = Measure(results, fold, truth, {{"p", {{0, 0.5}, {1, 0.6}}}});
  EXPECT_DOUBLE_EQ(figures.auc, 3.5 / 4);
  EXPECT_DOUBLE_EQ(figures.accuracy, 0.75);
  EXPECT_NEAR(figures.rmse, std::sqrt((0.04 + 0.16 + 0.36 + 0.16) / 4), 1e-12);
  EXPECT_NEAR(figures.calibration_error, (0.2 + 0.4 + 0.6 + 0.4) / 4, 1e-12);
  // In a: on x, p is above q and ties with r; on y, q is below p and r ties with p.
  // In b: on y, q and r are both above p.
  EXPECT_DOUBLE_EQ(figures.doa, ((1 + 0.5 + 0 + 0.5) / 4 + 1) / 2);
  EXPECT_DOUBLE_EQ(figures.doa_held_out, (0.0 + 1) / 2);
  EXPECT_DOUBLE_EQ(figures.hit_rate_at_1, 0.5);
  EXPECT_DOUBLE_EQ(figures.hit_rate_at_2, 1);
  EXPECT_NEAR(figures.proficiency_rmse, std::sqrt((0.01 + 0.09) / 2), 1e-12);
  EXPECT_DOUBLE_EQ(figures.coverage, 0.5);
}

TEST_F(SmallFold, FigureWithNothingToMeasureIsMissing) {
  fold.held_out_scores = {1, 1, 1, 1};
  const Figures figures = Measure(results, fold, {}, {});
  EXPECT_THAT((std::vector{figures.auc, figures.doa, figures.hit_rate_at_1, figures.coverage}),
              Each(IsNan()));
  EXPECT_DOUBLE_EQ(figures.accuracy, 0.75);
}

TEST_F(SmallFold, AucEqualsACountOfAllPairs) {
  std::mt19937 random(1);
  fold.held_out.assign(200, {"stranger", "x"});
  fold.held_out_scores.resize(200);
  results.predictions.resize(200);
  for (double& score : fold.held_out_scores) score = static_cast<double>(random() % 2);
  for (double& predicted : results.predictions) predicted = static_cast<double>(random() % 8) / 8;
  double ordered = 0;
  double pairs = 0;
  for (int both = 0; both < 200 * 200; ++both) {
    if (fold.held_out_scores[both / 200] <= fold.held_out_scores[both % 200]) continue;
    const double gap = results.predictions[both / 200] - results.predictions[both % 200];
    ordered += (gap > 0 ? 0.5 : 0) + (gap >= 0 ? 0.5 : 0);
    pairs += 1;
  }
  EXPECT_DOUBLE_EQ(Measure(results, fold, {}, {}).auc, ordered / pairs);
}

TEST(Spread, SkipsMissingValues) {
  constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT(SpreadOf({1, kMissing, 3, 5}), FieldsAre(3, 2));
  EXPECT_THAT(SpreadOf({1}), FieldsAre(1, IsNan()));
  EXPECT_THAT(SpreadOf({kMissing}), FieldsAre(IsNan(), IsNan()));
}

TEST(ForEachDiagnosis, TakesEveryStudentOnceAndInOrder) {
  const FitResults results{
      .diagnose = [](int student) { return StudentResult{{{.answers = student}}}; }};
  for (const int count : {0, 1, 256, 700}) {
    int next = 0;
    ForEachDiagnosis(results, count, [&](int student, const StudentResult& result) {
      EXPECT_EQ(student, next++);
      EXPECT_EQ(result.by_node[0].answers, student);
    });
    EXPECT_EQ(next, count);
  }
}

TEST(StudentFolds, HoldEachStudentOutOnceAndWhole) {
  const SimulatedCourse course = Simulate({.students = 23, .answers_per_student = 6});
  const DataSet whole = course.ToDataSet();
  size_t held_out = 0;
  for (int number = 0; number < kFoldCount; ++number) {
    const Fold fold = MakeStudentFold(whole, course.true_labels, {.fold = number});
    EXPECT_NEAR(fold.training.students.size(), 23 * 0.8, 1);
    for (const Pair& pair : fold.held_out) {
      EXPECT_FALSE(fold.training.students.Find(pair.student_id));
    }
    held_out += fold.held_out.size();
  }
  EXPECT_EQ(held_out, whole.scores.entries.size());
}

}  // namespace
}  // namespace cogd
