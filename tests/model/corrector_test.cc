#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include <gmock/gmock.h>
#include <torch/cuda.h>

#include "model/evaluation/simulation.h"
#include "model/format/model_bytes.h"
#include "model/networks/corrector/train_corrector.h"
#include "model/parameters/new_tree.h"
#include "model/student/correction.h"
#include "model/student/predictions.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

// The filter says a half for every answer, so only the corrector can know better.
class Correcting : public ::testing::TestWithParam<Device> {
 protected:
  static constexpr int kExercises = 4;
  static constexpr int kAnswers = 40;  // More than a window has.

  struct Step {
    int exercise = 0;
    double pause = 10;
  };
  using Steps = std::vector<Step>;
  // The true logit of the last step.
  using Truth = std::function<double(const Steps&)>;

  void SetUp() override {
    if (GetParam() == Device::kCuda && !torch::cuda::is_available()) GTEST_SKIP() << "no GPU";
    for (int exercise = 0; exercise <= kExercises; ++exercise) {
      curves_.push_back({.relevance = {{exercise == 0 ? 0 : 1, 1}}});
    }
  }

  Forecast ForecastOf(const Steps& steps, size_t place) const {
    return {.curve = &curves_[steps[place].exercise],
            .last_curve = &curves_[steps[place == 0 ? 0 : place - 1].exercise],
            .pause = steps[place].pause};
  }

  void Learn(const Truth& truth, const CorrectorOptions& options = {}) {
    CorrectorExamples examples{.main_dimensions = {0, 1, 1, 1}, .dimension_count = 2};
    for (int student = 0; student < 240; ++student) {
      for (Steps steps; steps.size() < kAnswers;) {
        steps.push_back(
            {static_cast<int>(random_() % kExercises), random_() % 2 == 0 ? 10.0 : 1000});
        examples.inputs.push_back(CorrectorInputs(ForecastOf(steps, steps.size() - 1)));
        examples.scores.push_back(std::bernoulli_distribution(Sigmoid(truth(steps)))(random_) ? 1
                                                                                              : 0);
        examples.exercises.push_back(steps.back().exercise);
      }
      examples.starts.push_back(std::ssize(examples.scores));
      examples.new_counts.push_back(kAnswers);
    }
    learnt_ = TrainCorrector(examples, learnt_, options, GetParam(), 0);
    for (int exercise = 0; exercise < kExercises; ++exercise) {
      curves_[exercise].embedding = learnt_.embeddings[exercise];
    }
  }

  // Through the code that serves.
  double ScoreAfter(const Steps& steps) const {
    CorrectorState state;
    for (size_t i = 0; i + 1 < steps.size(); ++i)
      state.Add(learnt_.corrector, ForecastOf(steps, i));
    return state.ExpectedScore(learnt_.corrector, ForecastOf(steps, steps.size() - 1));
  }

  static Truth LongPauseAdds(double effect) {
    return [=](const Steps& steps) { return steps.back().pause > 100 ? effect : 0; };
  }

  std::mt19937 random_{1};
  std::vector<ResponseCurve> curves_;  // The last is newer than the training.
  CorrectorParameters learnt_{.embeddings = std::vector<std::vector<float>>(kExercises)};
};

TEST_P(Correcting, LearnsWhatTheFilterMissesAndDoesNotExtrapolate) {
  Learn(LongPauseAdds(-1.5));
  EXPECT_NEAR(ScoreAfter({{}, {}, {1, 10}}), 0.5, 0.03);
  EXPECT_NEAR(ScoreAfter({{}, {}, {1, 1000}}), Sigmoid(-1.5), 0.03);
  EXPECT_EQ(ScoreAfter({{1, 1e9}}), ScoreAfter({{1, 1000}}));
}

TEST_P(Correcting, IsLeftOutWhereItFindsNothing) {
  Learn(LongPauseAdds(0));
  EXPECT_TRUE(learnt_.corrector.networks.empty());
  EXPECT_THAT(learnt_.embeddings, ::testing::Each(::testing::IsEmpty()));
}

TEST_P(Correcting, RemembersWhatNoInputTellsAlsoAcrossWindows) {
  Learn(
      [](const Steps& steps) { return steps.size() > 2 && steps.end()[-3].pause > 100 ? 2 : -2; });
  for (const int length : {3, 33, 34}) {
    Steps steps(length);
    EXPECT_LT(ScoreAfter(steps), 0.2) << length;
    steps.end()[-3].pause = 1000;
    EXPECT_GT(ScoreAfter(steps), 0.8) << length;
  }
}

TEST_P(Correcting, TellsExercisesApartAndTreatsANewOneLikeThoseOfItsConcept) {
  const std::vector<double> logits = {-2, 0.5, 1, 2};
  Learn([&](const Steps& steps) { return logits[steps.back().exercise]; });
  for (int exercise = 0; exercise < kExercises; ++exercise) {
    EXPECT_NEAR(ScoreAfter({{}, {exercise}}), Sigmoid(logits[exercise]), 0.05) << exercise;
  }
  EXPECT_NEAR(ScoreAfter({{}, {kExercises}}), Sigmoid(1.1), 0.1);
}

TEST_P(Correcting, WarmTrainingGoesOnFromTheNetworksAndNeverMakesThemWorse) {
  Learn(LongPauseAdds(-1.5));
  const Corrector cold = learnt_.corrector;
  const double before = ScoreAfter({{}, {1, 1000}});
  Learn(LongPauseAdds(-1.5), {.warm_learning_rate = 1});
  EXPECT_TRUE(learnt_.corrector == cold);
  Learn(LongPauseAdds(-0.5));
  EXPECT_GT(ScoreAfter({{}, {1, 1000}}), before + 0.01);
  EXPECT_LT(ScoreAfter({{}, {1, 1000}}), 0.4);
}

INSTANTIATE_TEST_SUITE_P(OnEachDevice, Correcting, ::testing::Values(Device::kCpu, Device::kCuda),
                         [](const auto& info) {
                           return info.param == Device::kCpu ? "Cpu" : "Cuda";
                         });

// Learners who, unknown to the filter, often repeat the score of the answer before last.
DataSet CourseWithAnEcho() {
  const DataSet plain = Simulate({.students = 120,
                                  .exercises = 30,
                                  .concepts = 4,
                                  .answers_per_student = 80,
                                  .label_share = 1,
                                  .has_learning = true})
                            .ToDataSet(AttemptPolicy::kAll);
  std::vector<std::vector<NumberedResponse>> rows = plain.responses;
  for (std::vector<NumberedResponse>& row : rows) {
    for (size_t i = 2; i < row.size(); ++i) {
      if (row[i].exercise % 2 == 0) row[i].score = row[i - 2].score;
    }
  }
  return plain.With(rows);
}

TEST(CourseWithACorrector, PredictsBetterAndDiagnosesAlikeThroughAWarmJobAndANewTree) {
  DataSet data = CourseWithAnEcho();
  const auto train = [&](const Model* start) {
    const TrainingOptions options{.device = Device::kCpu, .recipe = ParseRecipe("dcd", "no-dcd")};
    return DecodeModel(EncodeModel(Train(data, options, [](std::string_view, double) {}, start)));
  };
  const auto loss_under = [&](const Model& model) {
    double loss = 0;
    for (int student = 0; student < 20; ++student) {
      const auto answers = Observe(model, data.ResponsesOf(student), AttemptPolicy::kAll);
      const std::vector<double> chances = PredictForward(model, answers);
      for (size_t i = 0; i < chances.size(); ++i) loss += LogLoss(answers[i].score, chances[i]);
    }
    return loss;
  };
  const Model cold = train(nullptr);
  Model bare = cold;
  bare.dynamics.corrector = {};
  const double enough = 0.85 * loss_under(bare);
  EXPECT_LT(loss_under(cold), enough);
  EXPECT_EQ(Student(cold, data.ResponsesOf(0)).Diagnose()[0].expected,
            Student(bare, data.ResponsesOf(0)).Diagnose()[0].expected);

  EXPECT_TRUE(train(&cold).dynamics.corrector.networks == cold.dynamics.corrector.networks);
  data.unseen_counts.assign(data.responses.size(), 20);
  EXPECT_LT(loss_under(train(&cold)), enough);

  std::vector<Concept> concepts = cold.tree.concepts();
  concepts.push_back({.id = "a-new-concept"});
  const Model grown = CarryOverToTree(cold, ConceptTree(concepts));
  EXPECT_EQ(grown.dynamics.corrector.networks[0].concept_embeddings.size(),
            grown.population.dimension_count());
}

}  // namespace
}  // namespace cogd
