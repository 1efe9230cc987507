#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/checks/bias.h"
#include "model/checks/exercise_flags.h"
#include "model/evaluation/simulation.h"
#include "model/format/model_bytes.h"
#include "model/live/live_course.h"
#include "model/parameters/anchors.h"
#include "model/parameters/linking.h"
#include "model/parameters/prior_model.h"
#include "model/parameters/relabel.h"
#include "model/student/overall_score.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

// The textbook's formulas, apart from the code under test.
std::vector<double> TextbookChances(const IrtParameters& parameters, double ability) {
  std::vector<double> chances = {1};
  for (const double step : parameters.steps) {
    chances.push_back(chances.back() * std::exp(parameters.discrimination * (ability - step)));
  }
  const double total = std::reduce(chances.begin(), chances.end());
  for (double& chance : chances) chance *= (1 - parameters.guessing) / total;
  chances.back() += parameters.guessing;
  return chances;
}

class BankOfExercises : public ::testing::Test {
 protected:
  // Every fourth has several steps.
  BankOfExercises() {
    for (int number = 0; number < 24; ++number) {
      const int steps = number % 4 == 0 ? 2 + number / 8 : 1;
      IrtParameters& own = truth.emplace_back(std::exp(0.3 * Normal()) * 1.3 / std::sqrt(steps));
      for (int step = 0; step < steps; ++step) own.steps.push_back(0.8 * Normal());
    }
  }

  static std::string IdOf(int number) { return "q" + std::to_string(100 + number); }
  double Normal() { return std::normal_distribution<>()(random); }

  Response AnswerOf(double ability, int number) {
    const std::vector<double> chances = TextbookChances(truth[number], ability);
    const int step = std::discrete_distribution<>(chances.begin(), chances.end())(random);
    return {IdOf(number), 1.0 * step, 1.0 * truth[number].step_count()};
  }

  // They answer the exercises from `first` up to `end`.
  void AddStudents(int count, LinearScale cohort, int first = 0, int end = 24) {
    for (int student = 0; student < count; ++student) {
      const double ability = cohort.Outer(Normal());
      const std::string id = std::to_string(100'000 + student_count++);
      for (int number = first; number < end; ++number) builder.Add(id, AnswerOf(ability, number));
    }
  }

  Catalogue AnchorsUpTo(int end) const {
    Catalogue catalogue;
    for (int number = 0; number < end; ++number) {
      catalogue.exercises[IdOf(number)].parameters = truth[number];
    }
    return catalogue;
  }

  Model Served(const Catalogue& catalogue = {}) const {
    DataSet data = DataSetBuilder(builder).Build(tree, {});
    data.catalogue = catalogue;
    const Model model = Train(data, {.device = Device::kCpu}, [](std::string_view, double) {});
    return Relabel(DecodeModel(EncodeModel(model)), tree, {}, catalogue);
  }

  // The mean square of the parameters' errors, in their standard errors.
  double MeanSquaredZ(const Model& model, int first) const {
    std::vector<double> z;
    for (int number = first; number < std::ssize(truth); ++number) {
      const BankEntry& entry = model.FindExercise(IdOf(number)).bank_entry;
      z.push_back((entry.parameters.discrimination - truth[number].discrimination) /
                  entry.errors.discrimination);
      for (int step = 0; step < truth[number].step_count(); ++step) {
        z.push_back((entry.parameters.steps.at(step) - truth[number].steps[step]) /
                    entry.errors.steps.at(step));
      }
    }
    return std::inner_product(z.begin(), z.end(), z.begin(), 0.0) / static_cast<double>(z.size());
  }

  const ConceptTree tree{{{"all"}}};
  std::mt19937 random{1};
  std::vector<IrtParameters> truth;
  DataSetBuilder builder;
  int student_count = 0;
};

TEST_F(BankOfExercises, AnAnchorPredictsWhatItsParametersSay) {
  truth[1].guessing = 0.25;
  const Model model = Relabel(PriorModel(tree), tree, {}, AnchorsUpTo(24));
  for (int number = 0; number < 24; ++number) {
    for (const double ability : {-2.0, 0.3, 1.5}) {
      const std::vector<double> chances = TextbookChances(truth[number], ability);
      double expected = 0;
      for (size_t step = 0; step < chances.size(); ++step) {
        expected += chances[step] * static_cast<double>(step) / truth[number].step_count();
      }
      EXPECT_NEAR(model.FindExercise(IdOf(number)).curve.ExpectedScore({ability, 0}), expected,
                  1e-4);
    }
  }
}

TEST_F(BankOfExercises, ScoresAreThePosteriorsMomentsAtAnyLength) {
  truth[1].guessing = 0.25;
  for (int copy = 24; copy < 1200; ++copy) truth.push_back(truth[copy % 24]);
  const Model model = Relabel(PriorModel(tree), tree, {}, AnchorsUpTo(1200));
  for (const int length : {1, 5, 40, 1200}) {
    const double ability = 1.5 * Normal();
    const double cut = ability + 0.0011;
    std::vector<Response> answers = {{"unknown", 1}};
    const Eigen::ArrayXd grid =
        Eigen::ArrayXd::LinSpaced(1501, -6, 6) / (length > 100 ? 6 : 1) + ability;
    Eigen::ArrayXd logs = -grid.square() / 2;
    for (int number = 0; number < length; ++number) {
      const auto step = static_cast<int>(answers.emplace_back(AnswerOf(ability, number)).score);
      logs += grid.unaryExpr(
          [&](double at) { return std::log(TextbookChances(truth[number], at)[step]); });
    }
    Eigen::ArrayXd weights = (logs - logs.maxCoeff()).exp();
    weights /= weights.sum();
    const double mean = (weights * grid).sum();
    const OverallScore score =
        ScoreOverall(model, AnswersInBank(model, answers, AttemptPolicy::kAll),
                     {{500, 100}, {{"pass", 500 + 100 * cut}}});
    EXPECT_NEAR(score.ability.mean, mean, 2e-3) << length;
    EXPECT_NEAR(score.ability.variance / (weights * (grid - mean).square()).sum(), 1, 0.01)
        << length;
    EXPECT_NEAR(score.level_chances.at(1), (grid > cut).select(weights, 0).sum(), 0.012) << length;
    EXPECT_EQ(score.level, mean > cut ? 1 : 0);
    EXPECT_EQ(score.unscored_count, 1);
  }
}

TEST_F(BankOfExercises, AnchorsStayAndPutTheOthersOnTheirScale) {
  AddStudents(1500, {0.9, 0.7});
  const Model model = Served(AnchorsUpTo(8));
  EXPECT_NEAR(model.bank.cohort.origin, 0.9, 0.07);
  EXPECT_NEAR(model.bank.cohort.unit, 0.7, 0.07);
  EXPECT_THAT(MeanSquaredZ(model, 8), ::testing::AllOf(::testing::Gt(0.5), ::testing::Lt(1.7)));

  LiveCourse live(std::make_shared<const Model>(model), AttemptPolicy::kAll);
  for (int student = 0; student < 50; ++student) {
    for (const int number : {1, 9}) live.Take(std::to_string(student), {IdOf(number), 0});
  }
  const Model& later = live.Current()->model;
  const auto difficulty = [&](const Model& each, int number) {
    return ReportedCurve(each, each.FindExercise(IdOf(number))).difficulty;
  };
  EXPECT_EQ(later.FindExercise(IdOf(1)).bank_entry.parameters, truth[1]);
  EXPECT_NEAR(difficulty(later, 1), truth[1].discrimination * truth[1].steps[0], 1e-9);
  EXPECT_NEAR(difficulty(model, 9), truth[9].discrimination * truth[9].steps[0], 0.3);
  EXPECT_GT(difficulty(later, 9), difficulty(model, 9));
}

TEST_F(BankOfExercises, AnchorsThatComeAfterTheTrainingMoveTheOthersAtOnce) {
  AddStudents(1500, {0.9, 0.7});
  const Model model = Relabel(Served(), tree, {}, AnchorsUpTo(8));
  EXPECT_NEAR(model.bank.cohort.origin, 0.9, 0.1);
  EXPECT_LT(MeanSquaredZ(model, 8), 2.5);
}

TEST_F(BankOfExercises, AnchorsHoldWhereStudentsLearn) {
  const SimulatedCourse course = Simulate(
      {.students = 150, .exercises = 30, .concepts = 3, .label_share = 1, .has_learning = true});
  DataSet data = course.ToDataSet();
  const std::string id = data.exercises.ids()[0];
  data.catalogue.exercises[id].parameters = {4.5, 0.1, {0.5}};
  const Model model = Train(data, {.device = Device::kCpu, .recipe = ParseRecipe("dcd", "no-dcd")},
                            [](std::string_view, double) {});
  ASSERT_FALSE(model.dynamics.IsStill());
  const ResponseCurve curve = ReportedCurve(model, model.FindExercise(id));
  EXPECT_NEAR(curve.discrimination, 4.5, 1e-9);
  EXPECT_NEAR(curve.difficulty, 2.25, 1e-9);
}

TEST_F(BankOfExercises, AnAnchorThatNoLongerFitsIsFlaggedAlone) {
  AddStudents(1000, {});
  Catalogue catalogue = AnchorsUpTo(24);
  catalogue.exercises[IdOf(5)].parameters.steps[0] += 0.8;
  const Model model = Served(catalogue);
  for (int number = 0; number < 24; ++number) {
    const std::vector<ExerciseFlag> flags = FlagsOf(model, model.FindExercise(IdOf(number)));
    EXPECT_EQ(std::ranges::count(flags, ExerciseFlag::kMisfit), number == 5 ? 1 : 0) << number;
  }
}

TEST_F(BankOfExercises, ASecondYearWithAnotherFormKeepsTheFirstOnesScale) {
  AddStudents(1200, {}, 0, 16);
  const Model first = Served();
  AddStudents(1200, {1, 1}, 8, 24);
  Model second = Served();
  KeepBankScale(first, second);
  EXPECT_NEAR(second.bank.cohort.origin, 0.5, 0.08);
  EXPECT_LT(MeanSquaredZ(second, 0), 2);
}

TEST_F(BankOfExercises, ALinkIgnoresAnExerciseWhoseKeyChanged) {
  const LinearScale scale{-0.7, 1.4};
  std::vector<IrtParameters> outer;
  outer.reserve(truth.size());
  std::vector<CommonExercise> common;
  common.reserve(truth.size());
  for (const IrtParameters& each : truth) {
    common.push_back({&each, &outer.emplace_back(scale.Outer(each)), 500});
  }
  outer[1].steps[0] += 3;
  const LinearScale found = LinkScales(common, {});
  EXPECT_NEAR(found.origin, scale.origin, 0.01);
  EXPECT_NEAR(found.unit, scale.unit, 0.01);
}

class Bias : public BankOfExercises {
 protected:
  // The focal group is weaker, and each student answers a share of the exercises.
  std::vector<ExerciseBias> Measure(int harder, double share) {
    const Model model = Relabel(PriorModel(tree), tree, {}, AnchorsUpTo(24));
    SparseRows scores;
    for (int student = 0; student < 1000; ++student) {
      const bool is_focal = student >= 500;
      const double ability = Normal() - (is_focal ? 0.5 : 0);
      std::vector<Entry> row;
      for (int number = 0; number < 24; ++number) {
        if (!std::bernoulli_distribution(share)(random)) continue;
        const Response answer = AnswerOf(ability - (is_focal && number == harder ? 1 : 0), number);
        row.push_back({number, static_cast<float>(answer.Fraction())});
      }
      scores.AddRow(row);
    }
    return MeasureBias(model, scores, 500);
  }
};

TEST_F(Bias, IsFoundInAnyKindOfExerciseAndPaper) {
  for (const double share : {1.0, 0.7}) {
    for (const int harder : {3, 8}) {
      const std::vector<ExerciseBias> found = Measure(harder, share);
      EXPECT_EQ(found[0].exercise, harder);
      EXPECT_EQ(found[0].ets_class, 'C');
      EXPECT_LT(found[0].score_difference, -0.1);
      EXPECT_EQ(found[1].ets_class, 'A');
    }
  }
}

TEST_F(Bias, IsSeldomFoundBetweenGroupsThatOnlyDifferInAbility) {
  int alarms = 0;
  for (int run = 0; run < 20; ++run) {
    if (Measure(-1, run % 2 == 0 ? 1 : 0.7)[0].ets_class != 'A') ++alarms;
  }
  EXPECT_LE(alarms, 2);
}

}  // namespace
}  // namespace cogd
