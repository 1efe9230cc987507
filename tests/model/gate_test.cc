#include "model/gate/gate.h"

#include <cmath>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "model/evaluation/simulation.h"
#include "model/training/pipeline.h"
#include "tests/model/trials.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;

Model TrainedOn(const DataSet& data) {
  return Train(data, {.device = Device::kCpu}, [](std::string_view, double) {});
}

GateResult GateOn(const Model& candidate, const Model& holdout_model, const Holdout& holdout,
                  const Model* active = nullptr) {
  const std::vector<Trial> trials = {{holdout, holdout_model}};
  return RunGate(candidate, trials, active);
}

int64_t CountAnswers(const std::vector<std::vector<Response>>& students) {
  int64_t count = 0;
  for (const std::vector<Response>& answers : students) count += std::ssize(answers);
  return count;
}

int64_t CountAnswers(const std::vector<Holdout::History>& histories) {
  int64_t count = 0;
  for (const auto& [answers, known] : histories)
    count += static_cast<int64_t>(answers.size() - known);
  return count;
}

TEST(Gate, ComparesWithTheActiveModelOnAnswersThatNeitherHasSeen) {
  constexpr int kUnseen = 10;
  DataSet data = Simulate({.students = 1500, .exercises = 120, .concepts = 6}).ToDataSet();
  std::vector<std::vector<NumberedResponse>> seen = data.responses;
  for (std::vector<NumberedResponse>& row : seen) row.resize(row.size() - kUnseen);
  data.unseen_counts.assign(seen.size(), kUnseen);
  const Model active = TrainedOn(data.With(seen));
  ASSERT_EQ(ChooseHoldout(data, false), HoldoutKind::kUnseen);
  const Holdout holdout = MakeHoldouts(data, HoldoutKind::kUnseen, active, 0).at(0);
  for (const auto& [answers, known] : holdout.histories) EXPECT_LE(answers.size() - known, kUnseen);
  EXPECT_EQ(holdout.training.CountResponses() + CountAnswers(holdout.histories),
            data.CountResponses());

  const Model sound = TrainedOn(holdout.training);
  const GateResult passed = GateOn(sound, sound, holdout, &active);
  EXPECT_EQ(passed.rejection, "");
  const Quality quality = passed.quality.value_or(Quality{});
  EXPECT_NEAR(quality.active_log_loss.value_or(0), quality.log_loss, 0.005);

  // Without its concepts a model is as good as plain IRT, and no longer as good as the active one.
  Model blind = sound;
  for (Exercise& each : blind.exercises)
    each.curve.relevance = {{GeneralDimension(blind.tree), 1.0}};
  blind.population = Population::Prior(blind.tree);
  blind.population.parts[GeneralDimension(blind.tree)].variance = 0.4;
  EXPECT_EQ(GateOn(blind, blind, holdout).rejection, "");
  EXPECT_THAT(GateOn(blind, blind, holdout, &active).rejection,
              HasSubstr("worse than the active model"));
}

TEST(Gate, OnlyTheLastAnswersThatCountAreUnseen) {
  DataSetBuilder builder;
  for (const auto& [exercise, is_unseen] :
       {std::pair("a", true), {"b", false}, {"b", true}, {"c", true}}) {
    builder.Add("ann", {exercise, 1}, is_unseen);
  }
  const ConceptTree tree({Concept{"k"}});
  EXPECT_EQ(DataSetBuilder(builder).Build(tree, {}, AttemptPolicy::kAll).unseen_counts[0], 2);
  EXPECT_EQ(DataSetBuilder(builder).Build(tree, {}, AttemptPolicy::kFirst).unseen_counts[0], 1);
}

TEST(Gate, PassesASoundModelAndNamesEachKindOfFault) {
  const DataSet data = Simulate({.students = 300, .exercises = 60}).ToDataSet();
  const Model sound = TrainedOn(data);
  const Holdout holdout = MakeHoldouts(data, HoldoutKind::kRandom, sound, 0).at(0);
  const Model holdout_model = TrainedOn(holdout.training);
  const GateResult gate_result = GateOn(sound, holdout_model, holdout);
  EXPECT_EQ(gate_result.rejection, "");
  const Quality quality = gate_result.quality.value_or(Quality{});
  EXPECT_EQ(quality.answers, CountAnswers(holdout.held_out));
  EXPECT_EQ(holdout.training.CountResponses() + quality.answers + CountAnswers(holdout.histories),
            data.CountResponses());
  EXPECT_LT(quality.log_loss, quality.irt_log_loss);

  Model backwards = sound;
  for (Exercise& each : backwards.exercises) each.curve.difficulty *= -1;
  EXPECT_THAT(GateOn(backwards, holdout_model, holdout).rejection,
              HasSubstr("worse than plain IRT"));
  EXPECT_THAT(GateOn(sound, backwards, holdout).rejection, HasSubstr("worse than plain IRT"));

  Model collapsed = sound;
  for (FactorVector& loadings : collapsed.population.loadings) loadings *= 1e-3;
  for (Population::Part& part : collapsed.population.parts) part.variance *= 1e-6;
  EXPECT_THAT(GateOn(collapsed, holdout_model, holdout).rejection, HasSubstr("collapsed"));

  Model broken = sound;
  broken.exercises[0].curve.difficulty = NAN;
  EXPECT_THAT(GateOn(broken, holdout_model, holdout).rejection, HasSubstr("not finite"));
}

TEST(Gate, JudgesAModelWithDynamicsOnNewStudentsAlone) {
  const DataSet data =
      Simulate({.students = 300, .exercises = 60, .concepts = 4, .has_learning = true})
          .ToDataSet(AttemptPolicy::kAll);
  const Model sound = TrainedOn(data);
  ASSERT_FALSE(sound.dynamics.IsStill());
  const Holdout holdout = MakeHoldouts(data, HoldoutKind::kRandom, sound, 0).at(0);
  EXPECT_EQ(holdout.histories.size(), 30);
  EXPECT_EQ(holdout.training.attempt_policy, AttemptPolicy::kAll);
  EXPECT_EQ(holdout.training.responses[0], data.responses[0]);

  const Model holdout_model = TrainedOn(holdout.training);
  const GateResult gate_result = GateOn(sound, holdout_model, holdout);
  EXPECT_EQ(gate_result.rejection, "");
  const Quality quality = gate_result.quality.value_or(Quality{});
  EXPECT_EQ(quality.answers, data.CountResponses() - holdout.training.CountResponses());
  EXPECT_LT(quality.log_loss, quality.irt_log_loss);

  Model backwards = sound;
  for (Exercise& each : backwards.exercises) each.curve.difficulty *= -1;
  EXPECT_THAT(GateOn(backwards, holdout_model, holdout).rejection,
              HasSubstr("answers of new students"));
}

TEST(Gate, PassesSmallCourses) {
  for (int seed = 1; seed <= 8; ++seed) {
    const DataSet data = Simulate({.students = seed * seed * 3,
                                   .exercises = 20,
                                   .concepts = 3,
                                   .answers_per_student = 4 + seed * 2,
                                   .seed = static_cast<uint64_t>(seed)})
                             .ToDataSet();
    const Model candidate = TrainedOn(data);
    EXPECT_EQ(RunGate(candidate, ColdTrials(data, candidate, seed)).rejection, "") << seed;
  }
}

TEST(Gate, JudgesASmallCourseOnEveryAnswerByModelsThatHaveNotSeenIt) {
  const DataSet data =
      Simulate({.students = 60, .exercises = 40, .answers_per_student = 20}).ToDataSet();
  const Model candidate = TrainedOn(data);
  const std::vector<Trial> trials = ColdTrials(data, candidate);
  for (const auto& [holdout, model] : trials) {
    EXPECT_EQ(holdout.training.students.size(), 40);
    EXPECT_EQ(holdout.training.CountResponses() + CountAnswers(holdout.histories),
              data.CountResponses());
  }
  const GateResult result = RunGate(candidate, trials);
  EXPECT_EQ(result.rejection, "");
  EXPECT_EQ(result.quality.value_or(Quality{}).answers, data.CountResponses());
}

TEST(Gate, RejectsATrainingThatMemorisesASmallCourse) {
  std::mt19937 random(1);
  DataSetBuilder builder;
  for (int answer = 0; answer < 1200; ++answer) {
    builder.Add(std::to_string(answer % 30),
                {std::to_string(answer / 3), random() % 2 == 0 ? 1.0 : 0.0});
  }
  const DataSet data = std::move(builder).Build(ConceptTree({Concept{"k"}}), {});
  const auto memorise = [](const DataSet& seen) {
    Model model = TrainedOn(seen);
    for (Exercise& each : model.exercises) each.curve.difficulty = 0;
    for (const auto& [exercise, score] : seen.scores.entries) {
      model.exercises[exercise].curve.difficulty += 1 - 2 * score;
    }
    return model;
  };
  const Model candidate = memorise(data);
  std::vector<Trial> trials = ColdTrials(data, candidate);
  ASSERT_EQ(RunGate(candidate, trials).rejection, "");
  for (Trial& trial : trials) trial.model = memorise(trial.holdout.training);
  EXPECT_THAT(RunGate(candidate, trials).rejection, HasSubstr("worse than plain IRT"));
}

}  // namespace
}  // namespace cogd
