#include <cmath>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "model/evaluation/forward_figures.h"
#include "model/evaluation/simulation.h"
#include "model/networks/tracing/dkt.h"
#include "model/training/comparison.h"

namespace cogd {
namespace {

void IgnoreProgress(std::string_view /*stage*/, double /*done*/) {}

// Only cogd's own model takes an ablation and a policy.
struct Tracer {
  std::string model;
  std::string ablation = "none";
  AttemptPolicy policy = AttemptPolicy::kAll;
};

class EveryTracer : public ::testing::TestWithParam<Tracer> {
 protected:
  std::vector<double> Predict(const std::vector<HeldOutStudent>& students) const {
    const TrainingOptions options{.device = Device::kCpu,
                                  .recipe = ParseRecipe(GetParam().model, GetParam().ablation)};
    if (options.recipe.method == Method::kDcd) {
      return PredictNextAnswers(Train(fold.training, options, IgnoreProgress), students,
                                GetParam().policy);
    }
    const std::vector<float> scores =
        Estimate(fold.training, ToForwardQueries(fold, students), options, IgnoreProgress)
            .predictions;
    return {scores.begin(), scores.end()};
  }

  const SimulatedCourse course = Simulate({.students = 60,
                                           .exercises = 30,
                                           .concepts = 3,
                                           .answers_per_student = 130,
                                           .has_learning = true});
  const Fold fold = MakeStudentFold(course.ToDataSet(AttemptPolicy::kAll), course.true_labels,
                                    {.attempt_policy = GetParam().policy});
};

TEST_P(EveryTracer, PredictsFromEarlierAnswersAlone) {
  const std::vector<HeldOutStudent> real = HeldOutStudents(fold);
  // Each copy of the first student has the opposite scores from one answer on. The cuts lie on both
  // sides of the end of dkt's window.
  const std::vector<size_t> cuts = {0, 1, DktOptions{}.window - 1, DktOptions{}.window};
  const size_t length = real[0].answers.size();
  ASSERT_GT(length, cuts.back() + 1);
  std::vector<HeldOutStudent> students = real;
  for (const size_t cut : cuts) {
    std::vector<Response>& answers = students.emplace_back(real[0]).answers;
    for (size_t i = cut; i < length; ++i) answers[i].score = 1 - answers[i].score;
  }
  const std::vector<double> scores = Predict(students);
  EXPECT_GT(MeasureForward(scores, real).auc, 0.6);

  for (size_t copy = 0; copy < cuts.size(); ++copy) {
    const size_t start = fold.held_out.size() + copy * length;
    double later_change = 0;
    for (size_t i = 0; i < length; ++i) {
      const double change = std::abs(scores[start + i] - scores[i]);
      if (i <= cuts[copy]) {
        ASSERT_LT(change, 1e-5) << "answer " << i << ", cut " << cuts[copy];
      }
      later_change += change;
    }
    EXPECT_GT(later_change, 1e-3);
  }
}

INSTANTIATE_TEST_SUITE_P(Named, EveryTracer,
                         ::testing::Values(Tracer{"dcd"}, Tracer{"dcd", "no-dynamics"},
                                           Tracer{"dcd", "none", AttemptPolicy::kLatest},
                                           Tracer{"bkt"}, Tracer{"dkt"}),
                         [](const auto& each) {
                           return each.param.model + std::to_string(each.index);
                         });

TEST(Bkt, RecoversTheChancesOfStudentsWhoFollowItsRules) {
  constexpr double kPrior = 0.3;
  constexpr double kLearn = 0.15;
  constexpr double kGuess = 0.2;
  constexpr double kSlip = 0.08;
  std::mt19937_64 random(1);
  const auto happens = [&](double chance) { return std::bernoulli_distribution(chance)(random); };
  DataSetBuilder builder;
  for (int student = 0; student < 4000; ++student) {
    bool knows = happens(kPrior);
    for (int step = 0; step < 12; ++step) {
      builder.Add(std::to_string(student), {"x", happens(knows ? 1 - kSlip : kGuess) ? 1.0 : 0.0});
      knows = knows || happens(kLearn);
    }
  }
  const DataSet data =
      std::move(builder).Build(ConceptTree({Concept{"a"}}), {{"x", {{0}}}}, AttemptPolicy::kAll);
  const Queries queries{.new_students = {std::vector<NumberedResponse>(10, {0, 1}),
                                         std::vector<NumberedResponse>(10, {0, 0})}};
  const std::vector<float> scores =
      Estimate(data, queries, {.recipe = ParseRecipe("bkt")}, IgnoreProgress).predictions;
  const auto score_if = [&](double known) { return std::lerp(kGuess, 1 - kSlip, known); };
  EXPECT_NEAR(scores[0], score_if(kPrior), 0.02);
  EXPECT_NEAR(scores[9], score_if(1), 0.01);
  // After many wrong answers, the chance of knowing settles at this fixed point.
  EXPECT_NEAR(scores[19], score_if(kLearn * (1 - kGuess) / (1 - kGuess - kSlip)), 0.02);
}

}  // namespace
}  // namespace cogd
