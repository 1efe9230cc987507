#include "model/gate/gate.h"

#include <cmath>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/evaluation/simulation.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;

Model TrainedOn(const DataSet& data) {
  return Train(data, {.device = Device::kCpu}, [](std::string_view, double) {});
}

int64_t CountAnswers(const std::vector<std::vector<Response>>& students) {
  int64_t count = 0;
  for (const std::vector<Response>& answers : students) count += std::ssize(answers);
  return count;
}

TEST(Gate, PassesASoundModelAndNamesEachKindOfFault) {
  const DataSet data = Simulate({.students = 300, .exercises = 60}).ToDataSet();
  const Model sound = TrainedOn(data);
  const Holdout holdout = MakeHoldout(data, sound, 0);
  const Model holdout_model = TrainedOn(holdout.training);
  const GateResult gate_result = RunGate(sound, holdout_model, holdout);
  EXPECT_EQ(gate_result.rejection, "");
  const Quality quality = gate_result.quality.value_or(Quality{});
  EXPECT_EQ(quality.answers, CountAnswers(holdout.held_out));
  EXPECT_EQ(
      holdout.training.CountResponses() + quality.answers + CountAnswers(holdout.new_students),
      data.CountResponses());
  EXPECT_LT(quality.log_loss, quality.irt_log_loss);

  Model backwards = sound;
  for (Exercise& each : backwards.exercises) each.curve.difficulty *= -1;
  EXPECT_THAT(RunGate(backwards, holdout_model, holdout).rejection,
              HasSubstr("worse than plain IRT"));
  EXPECT_THAT(RunGate(sound, backwards, holdout).rejection, HasSubstr("worse than plain IRT"));

  Model collapsed = sound;
  collapsed.covariance *= 1e-6;
  EXPECT_THAT(RunGate(collapsed, holdout_model, holdout).rejection, HasSubstr("collapsed"));

  Model broken = sound;
  broken.exercises[0].curve.difficulty = NAN;
  EXPECT_THAT(RunGate(broken, holdout_model, holdout).rejection, HasSubstr("not finite"));
}

TEST(Gate, JudgesAModelWithDynamicsOnNewStudentsAlone) {
  const DataSet data =
      Simulate({.students = 300, .exercises = 60, .concepts = 4, .has_learning = true})
          .ToDataSet(AttemptPolicy::kAll);
  const Model sound = TrainedOn(data);
  ASSERT_NE(sound.dynamics, nullptr);
  const Holdout holdout = MakeHoldout(data, sound, 0);
  EXPECT_EQ(holdout.new_students.size(), 30);
  EXPECT_EQ(holdout.training.attempt_policy, AttemptPolicy::kAll);
  EXPECT_EQ(holdout.training.responses[0], data.responses[0]);

  const Model holdout_model = TrainedOn(holdout.training);
  const GateResult gate_result = RunGate(sound, holdout_model, holdout);
  EXPECT_EQ(gate_result.rejection, "");
  const Quality quality = gate_result.quality.value_or(Quality{});
  EXPECT_EQ(quality.answers, data.CountResponses() - holdout.training.CountResponses());
  EXPECT_LT(quality.log_loss, quality.irt_log_loss);

  Model backwards = sound;
  for (Exercise& each : backwards.exercises) each.curve.difficulty *= -1;
  EXPECT_THAT(RunGate(backwards, holdout_model, holdout).rejection,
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
    const Holdout holdout = MakeHoldout(data, candidate, seed);
    std::optional<Model> holdout_model;
    if (HoldoutTrainingSize(data) > 0) holdout_model = TrainedOn(holdout.training);
    EXPECT_EQ(RunGate(candidate, holdout_model, holdout).rejection, "") << seed;
  }
}

}  // namespace
}  // namespace cogd
