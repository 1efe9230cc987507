#include "model/gate/gate.h"

#include <cmath>
#include <string>

#include <gmock/gmock.h>

#include "model/evaluation/simulation.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;

Model TrainedOn(const DataSet& data) {
  return Train(data, {.device = Device::kCpu}, [](std::string_view, double) {});
}

TEST(Gate, PassesASoundModelAndNamesEachKindOfFault) {
  const DataSet data = Simulate({.students = 300, .exercises = 60}).ToDataSet();
  const Holdout holdout = MakeHoldout(data, 0);
  const Model sound = TrainedOn(data);
  const Model holdout_model = TrainedOn(holdout.training);
  const GateResult gate_result = RunGate(sound, holdout_model, holdout);
  EXPECT_EQ(gate_result.rejection, "");
  const Quality quality = gate_result.quality.value_or(Quality{});
  EXPECT_EQ(quality.answers, data.scores.entries.size() - holdout.training.scores.entries.size());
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

TEST(Gate, PassesSmallCourses) {
  for (int seed = 1; seed <= 8; ++seed) {
    const DataSet data = Simulate({.students = seed * seed * 3,
                                   .exercises = 20,
                                   .concepts = 3,
                                   .answers_per_student = 4 + seed * 2,
                                   .seed = static_cast<uint64_t>(seed)})
                             .ToDataSet();
    const Holdout holdout = MakeHoldout(data, seed);
    std::optional<Model> holdout_model;
    if (holdout.IsWorthTraining()) holdout_model = TrainedOn(holdout.training);
    EXPECT_EQ(RunGate(TrainedOn(data), holdout_model, holdout).rejection, "") << seed;
  }
}

}  // namespace
}  // namespace cogd
