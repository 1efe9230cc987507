// Courses with few answers in all, or few to each exercise.

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "model/evaluation/simulation.h"
#include "model/gate/gate.h"
#include "model/gate/plain_irt.h"
#include "model/student/predictions.h"
#include "model/training/pipeline.h"
#include "tests/model/trials.h"

namespace cogd {
namespace {

Model FitThin(const DataSet& data) {
  return Train(data, {.device = Device::kCpu}, [](std::string_view, double) {});
}

ConceptTree FourConcepts() { return ConceptTree({{"a"}, {"b"}, {"c"}, {"d"}}); }

std::string RejectionOf(const Model& model, const DataSet& data) {
  return RunGate(model, ColdTrials(data, model)).rejection;
}

TEST(ThinData, AFewRightAnswersMakeNoStrangerAMaster) {
  for (const auto& [students, answers] : {std::pair(1, 1), {3, 5}, {1, 40}}) {
    DataSetBuilder builder;
    LabelsByExercise labels;
    for (int exercise = 0; exercise < 40; ++exercise)
      labels[std::to_string(exercise)] = {{exercise % 4}};
    for (int i = 0; i < students * answers; ++i) {
      builder.Add(std::to_string(i / answers), {std::to_string(i % answers), 1});
    }
    const DataSet data = std::move(builder).Build(FourConcepts(), labels);
    const Model model = FitThin(data);
    EXPECT_EQ(RejectionOf(model, data), "");
    EXPECT_GT(model.record.doubt, 0.25);
    const Proficiency stranger = Student(model).Diagnose()[0];
    EXPECT_LT(stranger.lower, 0.5) << answers;
    EXPECT_LT(stranger.mastery_probability, 0.7) << answers;
  }
}

class FewAnswers : public ::testing::TestWithParam<int> {};

TEST_P(FewAnswers, IntervalsHoldTheTruthAndPredictionsMatchIrt) {
  constexpr int kStrangers = 40;
  constexpr int kLength = 10;
  const int students = GetParam() / kLength;
  double covered = 0;
  double intervals = 0;
  Eigen::Array3d losses = Eigen::Array3d::Zero();  // Ours, IRT's and a constant's.
  double answers = 0;
  for (uint64_t seed = 0; seed < (students < 100 ? 24U : 4U); ++seed) {
    const SimulatedCourse course = Simulate({.students = students + kStrangers,
                                             .exercises = 100,
                                             .concepts = 9,
                                             .answers_per_student = kLength,
                                             .label_share = seed % 2 == 0 ? 0.3 : 1,
                                             .seed = seed});
    const DataSet all = course.ToDataSet();
    const DataSet data = all.With({all.responses.begin(), all.responses.begin() + students});
    const Model model = FitThin(data);
    const PlainIrt irt(data);
    double right = 1;
    for (const Entry& answer : data.scores.entries) right += answer.value;
    const double constant = right / static_cast<double>(data.CountResponses() + 2);
    for (int student = 0; student < all.students.size(); ++student) {
      const std::vector<Response> own = all.ResponsesOf(student);
      const std::vector<Proficiency> diagnosis = Student(model, Observe(model, own)).Diagnose();
      for (int leaf = 0; leaf < model.tree.leaf_count(); ++leaf, ++intervals) {
        const Proficiency& estimate = diagnosis[model.tree.NodeOfLeaf(leaf)];
        const double truth = course.true_proficiency(student, leaf);
        covered += estimate.lower <= truth && truth <= estimate.upper ? 1 : 0;
      }
      if (student < students) continue;
      const std::vector<double> ours = PredictForward(model, Observe(model, own));
      const std::vector<double> theirs = irt.PredictForward(own, data.exercises);
      for (size_t i = 0; i < own.size(); ++i, ++answers) {
        const double score = own[i].score;
        losses += Eigen::Array3d(LogLoss(score, ours[i]), LogLoss(score, theirs[i]),
                                 LogLoss(score, constant));
      }
    }
  }
  EXPECT_GE(covered / intervals, 0.85);
  EXPECT_LT(losses(0) / answers, losses.tail<2>().minCoeff() / answers + 0.005);
}

INSTANTIATE_TEST_SUITE_P(Answers, FewAnswers, ::testing::Values(10, 100, 1000, 10'000));

// The students, the exercises, and the answers to each. The concepts mean nothing.
class SparseBank : public ::testing::TestWithParam<std::tuple<int, int, int>> {};

TEST_P(SparseBank, PredictsAsWellAsIrt) {
  const auto [students, exercises, answers] = GetParam();
  std::mt19937 random(1);
  std::normal_distribution<> normal;
  std::vector<double> abilities(students);
  for (double& ability : abilities) ability = normal(random);
  std::vector<int> order(students);
  std::iota(order.begin(), order.end(), 0);
  DataSetBuilder builder;
  LabelsByExercise labels;
  std::vector<std::vector<Response>> held_out(students);
  for (int exercise = 0; exercise < exercises; ++exercise) {
    const std::string id = std::to_string(exercise);
    if (exercise % 10 == 0) labels[id] = {{exercise / 10 % 4}};
    const double difficulty = normal(random);
    std::ranges::shuffle(order, random);
    for (int i = 0; i < answers + 3; ++i) {
      const bool is_right =
          std::bernoulli_distribution(Sigmoid(abilities[order[i]] - difficulty))(random);
      const Response response{id, is_right ? 1.0 : 0.0};
      if (i < answers) builder.Add(std::to_string(order[i]), response);
      if (i >= answers) held_out[order[i]].push_back(response);
    }
  }
  const DataSet data = std::move(builder).Build(FourConcepts(), labels);
  const Model model = FitThin(data);
  EXPECT_EQ(RejectionOf(model, data), "");
  const PlainIrt irt(data);
  double ours = 0;
  double theirs = 0;
  for (int student = 0; student < data.students.size(); ++student) {
    const Student predictor(model, Observe(model, data.responses[student]));
    for (const Response& each : held_out[std::stoi(data.students.ids()[student])]) {
      ours += LogLoss(each.score, predictor.ExpectedScore(each.exercise)) / (3 * exercises);
      theirs +=
          LogLoss(each.score, irt.ExpectedScore(student, data.exercises.Find(each.exercise))) /
          (3 * exercises);
    }
  }
  EXPECT_LT(ours, 0.65);
  EXPECT_LT(ours, theirs + 0.01);
}

INSTANTIATE_TEST_SUITE_P(Shapes, SparseBank,
                         ::testing::Values(std::tuple(30, 1000, 1), std::tuple(30, 1000, 2),
                                           std::tuple(30, 1000, 10), std::tuple(400, 10'000, 2)));

}  // namespace
}  // namespace cogd
