#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "model/evaluation/figures.h"
#include "model/evaluation/simulation.h"
#include "model/training/fit/neighbours.h"
#include "model/training/pipeline.h"
#include "tests/model/model_results.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

ConceptTree UnevenTree() { return ConceptTree({{"top"}, {"a", "top"}, {"b", "top"}, {"c"}}); }

TEST(Population, PriorFollowsTheLevelsThatLeavesShare) {
  const Eigen::MatrixXd expected{
      {1, 0.75, 0.5, 0.5}, {0.75, 1, 0.5, 0.5}, {0.5, 0.5, 1, 0.5}, {0.5, 0.5, 0.5, 0.6}};
  const Population prior = Population::Prior(UnevenTree());
  EXPECT_TRUE(CovarianceOf(prior).isApprox(expected));
  EXPECT_NEAR(prior.Variance({{0, 0.5}, {1, 0.5}}), 0.875, 1e-12);
}

TEST(Neighbours, OnlyAGraphThatPredictsTheValuesIsUsed) {
  constexpr int kCount = 2000;
  std::mt19937 random(1);
  Eigen::VectorXd values(kCount);
  SparseRows held_back;
  SparseRows strangers;
  for (int i = 0; i < kCount; ++i) {
    values(i) = i % 2 == 1 ? values(i - 1) : std::normal_distribution<>()(random);
    held_back.AddRow(std::vector<Entry>{{i ^ 1, 0.3}});
    strangers.AddRow(std::vector<Entry>{{i ^ 2, 0.3}});
  }
  EXPECT_TRUE(FitNeighbours(std::vector{strangers, held_back}, values, 0.9)
                  .predictions.isApprox(0.9 * values, 0.01));
  EXPECT_LT(FitNeighbours(std::vector{strangers}, values, 0.9).predictions.norm(),
            0.1 * values.norm());
  EXPECT_TRUE(FitNeighbours({}, values, 0.9).predictions.isZero());
}

TEST(Calibration, RecoversTheScaleOfOneExamForThousands) {
  const SimulatedCourse course = Simulate({.students = 4000,
                                           .exercises = 20,
                                           .concepts = 9,
                                           .answers_per_student = 20,
                                           .label_share = 1,
                                           .concepts_per_exercise = 5});
  const Model model = Train(course.ToDataSet(), {Device::kCpu}, [](std::string_view, double) {});
  const double true_variance = 1.2 * 1.2;
  EXPECT_NEAR(CovarianceOf(model.population).diagonal().head(9).mean(), true_variance, 0.6);
}

TEST(Calibration, ProficiencyIsTheExpectedScoreWhereNobodyGetsTheLowestOrTheHighestMark) {
  for (const int lowest : {0, 1}) {
    std::mt19937 random(1);
    std::normal_distribution<> normal;
    DataSetBuilder builder;
    LabelsByExercise labels;
    for (int student = 0; student < 400; ++student) {
      const double ability = normal(random);
      for (const std::string id : {"a", "b", "c", "d", "e", "f"}) {
        const double mark = lowest + std::clamp(std::floor(2 + ability + normal(random)), 0.0, 3.0);
        builder.Add(std::to_string(student), {id, mark, 4});
        labels[id] = {{0}};
      }
    }
    DataSet data = std::move(builder).Build(ConceptTree({Concept{"k"}}), labels);
    const Model model = Train(data, {Device::kCpu}, [](std::string_view, double) {});
    double gap = 0;
    for (int student = 0; student < 400; ++student) {
      gap += Student(model, data.ResponsesOf(student)).Diagnose()[0].expected / 400;
      for (const Entry& answer : data.scores.Row(student)) gap -= answer.value / 2400.0;
    }
    EXPECT_EQ(model.exercises[0].curve.family.CountSteps(), 4);
    EXPECT_NEAR(gap, 0, 0.03) << lowest;
    // An author's figure that is out of reach, for an exercise that may also be guessed.
    data.catalogue.exercises["f"] = {.choices = 4, .expected_score = 0.01};
    EXPECT_TRUE(Train(data, {Device::kCpu}, [](std::string_view, double) {}).IsFinite());
  }
}

// One concept, whose odd exercises suit some students and whose even ones suit the others.
Fold TwoFormats(double strength) {
  std::mt19937 random(1);
  std::normal_distribution<> normal;
  DataSetBuilder builder;
  LabelsByExercise labels;
  for (int student = 0; student < 600; ++student) {
    const double ability = normal(random);
    const double liking = strength * normal(random);
    for (int exercise = 0; exercise < 40; ++exercise) {
      const double chance = Sigmoid(ability + (exercise % 2 == 1 ? liking : -liking));
      builder.Add(
          std::to_string(student),
          {std::to_string(exercise), std::bernoulli_distribution(chance)(random) ? 1.0 : 0.0});
      labels[std::to_string(exercise)] = {{0}};
    }
  }
  return MakeFold(std::move(builder).Build(ConceptTree({Concept{"a"}}), labels), labels, {});
}

Figures FiguresOf(const Fold& fold, std::string_view ablation) {
  const Model model = Train(fold.training, {Device::kCpu, 0, ParseRecipe("dcd", ablation)},
                            [](std::string_view, double) {});
  return Measure(ResultsOf(model, fold.training, fold.held_out), fold, fold.labels, {});
}

TEST(Styles, SharpenPredictionsAndLeaveTheDiagnosis) {
  const Fold fold = TwoFormats(1.2);
  const Figures with = FiguresOf(fold, "none");
  const Figures without = FiguresOf(fold, "no-styles");
  EXPECT_GT(with.auc, without.auc + 0.08);
  EXPECT_LT(with.calibration_error, 0.04);
  EXPECT_EQ(with.doa, without.doa);
}

TEST(Styles, CostNothingWhereThereAreNone) {
  const Fold fold = TwoFormats(0);
  EXPECT_NEAR(FiguresOf(fold, "none").auc, FiguresOf(fold, "no-styles").auc, 0.002);
}

}  // namespace
}  // namespace cogd
