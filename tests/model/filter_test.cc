#include "model/student/filter.h"

#include <cmath>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <Eigen/Eigenvalues>
#include <gmock/gmock.h>

#include "model/parameters/relabel.h"
#include "model/student/predictions.h"
#include "tests/model/practice_log.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

constexpr int64_t kMonthMicros = kMinuteMicros * 60 * 24 * 30;

class Filtering : public ::testing::Test {
 protected:
  // Answers to "k0" a minute apart, with `tries` of them for each exercise.
  static std::vector<Response> Answers(std::string_view scores, int tries = 1) {
    std::vector<Response> answers;
    answers.reserve(scores.size());
    for (int i = 0; i < std::ssize(scores); ++i) {
      answers.push_back({"k0-" + std::to_string((10 + 7 * (i / tries)) % 20),
                         scores[i] == '1' ? 1.0 : 0.0, 1, ResponseTime::Given(i * kMinuteMicros)});
    }
    return answers;
  }

  // Repeats, partial scores, unknown exercises, and pauses from none to years.
  std::vector<Response> RandomPractice(int count) {
    std::vector<Response> answers;
    int64_t time = 0;
    for (int i = 0; i < count; ++i) {
      time += (int64_t{1} << random_() % 46) - 1;
      answers.push_back({"k" + std::to_string(random_() % 5) + "-" + std::to_string(random_() % 20),
                         static_cast<double>(random_() % 3),
                         2,
                         {time, random_() % 4 > 0}});
    }
    return answers;
  }

  std::vector<Observation> All(const std::vector<Response>& answers) const {
    return Observe(model_, answers, AttemptPolicy::kAll);
  }

  Proficiency InFirstConcept(const std::vector<Response>& answers, AsOf at = {}) const {
    return Student(model_, All(answers)).Diagnose(at)[0];
  }

  std::mt19937 random_{1};
  Model model_ = LearningModel();
};

TEST_F(Filtering, ImprovingStudentRanksAboveADecliningOne) {
  EXPECT_GT(InFirstConcept(Answers("0000000011111111")).expected,
            InFirstConcept(Answers("1111111100000000")).expected + 0.3);
}

TEST_F(Filtering, TimeAwayLowersProficiencyAndWidensTheBelief) {
  const std::vector<Response> answers = Answers("11111111");
  EXPECT_LT(InFirstConcept(answers, kMonthMicros).expected, InFirstConcept(answers).expected - 0.1);
  EXPECT_GT(Student(model_, All(answers)).BeliefAt(kMonthMicros).Covariance()(0, 0),
            Student(model_, All(answers)).BeliefAt().Covariance()(0, 0));
}

TEST_F(Filtering, RetriesCountForLessThanNewExercises) {
  EXPECT_LT(InFirstConcept(Answers("11111111", 8)).expected,
            InFirstConcept(Answers("11111111")).expected - 0.05);
  EXPECT_LT(InFirstConcept(Answers("00010001000100010001", 4)).mastery_probability, 0.05);
}

TEST_F(Filtering, ArrivalIsNotTakenForTheTimeOfAnAnswer) {
  std::vector<Response> at_once = Answers("01101111");
  std::vector<Response> over_months = at_once;
  for (int i = 0; i < std::ssize(at_once); ++i) {
    at_once[i].time = {0, false};
    over_months[i].time = {i * kMonthMicros, false};
  }
  EXPECT_EQ(InFirstConcept(at_once).expected,
            InFirstConcept(over_months, 20 * kMonthMicros).expected);
}

TEST_F(Filtering, BeliefIsAValidGaussianAndItsViewsAgree) {
  for (int trial = 0; trial < 30; ++trial) {
    const Belief belief = Student(model_, All(RandomPractice(10 * trial))).BeliefAt();
    const Eigen::MatrixXf covariance = belief.Covariance();
    EXPECT_GT(covariance.selfadjointView<Eigen::Lower>().eigenvalues().minCoeff(), 0);
    const std::vector<Gaussian> abilities = belief.MeanAbilities(model_.tree);
    for (int leaf = 0; leaf < 4; ++leaf) {
      EXPECT_NEAR(abilities[leaf].mean, belief.Mean()(leaf), 1e-9);
      EXPECT_NEAR(abilities[leaf].variance, covariance(leaf, leaf), 1e-4);
    }
  }
}

TEST_F(Filtering, RightAnswerAlwaysLeavesMoreProficiencyThanAWrongOne) {
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<Response> answers = RandomPractice(trial);
    answers.push_back({"k0-" + std::to_string(trial % 20), 0});
    const double after_wrong = InFirstConcept(answers).expected;
    answers.back().score = 1;
    EXPECT_GT(InFirstConcept(answers).expected, after_wrong) << trial;
  }
}

TEST_F(Filtering, StudentWhoTakesAnswersOneByOneEqualsOneWhoGetsThemAtOnce) {
  using enum AttemptPolicy;
  for (const Model& model : {LearningModel(), EvenModel(4, 20)}) {
    for (const AttemptPolicy policy : {kFirst, kLatest, kBest, kAll}) {
      const std::vector<Response> answers = RandomPractice(40);
      const StudentOptions options{policy, 0.55};
      Student student(model, std::span(answers).first(3), options);
      for (size_t i = 3; i < answers.size(); ++i) {
        const Student anew(model, std::span(answers).first(i), options);
        const Observation next = Observe(model, answers[i]);
        EXPECT_EQ(student.ExpectedScore(next), anew.ExpectedScore(next));
        EXPECT_EQ(student.Diagnose()[1].expected, anew.Diagnose()[1].expected);
        EXPECT_EQ(student.Mastered(), anew.Mastered());
        student.Take(next);
      }
    }
  }
}

TEST_F(Filtering, CopyOfAStudentGoesOnByItself) {
  const std::vector<Response> answers = Answers("01011111");
  const Student student(model_, std::span(answers).first(4));
  const double before = student.Diagnose()[0].expected;
  Student copy = student;
  for (const Response& answer : std::span(answers).subspan(4)) copy.Take(answer);
  EXPECT_EQ(copy.Diagnose()[0].expected, InFirstConcept(answers).expected);
  EXPECT_GT(copy.Diagnose()[0].expected, before + 0.1);
  EXPECT_EQ(student.Diagnose()[0].expected, before);
}

TEST_F(Filtering, NewConceptGetsDynamicsAndTheOthersKeepTheirs) {
  const std::vector<Response> answers = Answers("0011");
  const double before = InFirstConcept(answers, kMonthMicros).expected;
  std::vector<Concept> concepts = model_.tree.concepts();
  concepts.push_back({"new"});
  model_ = Relabel(model_, ConceptTree(concepts), LabelsOf(model_));
  ASSERT_EQ(model_.dynamics.concepts.size(), 6);
  EXPECT_DOUBLE_EQ(InFirstConcept(answers, kMonthMicros).expected, before);
}

}  // namespace
}  // namespace cogd
