#include "model/gate/gate.h"

#include <cmath>
#include <string>

#include <gmock/gmock.h>

#include "model/simulation.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;

Model TrainedOn(const DataSet& data) {
  return Train(data, {.device = Device::kCpu}, [](std::string_view, double) {});
}

TEST(Gate, PassesASoundModelAndNamesEachKindOfFault) {
  const DataSet data = Simulate({.students = 300, .exercises = 60}).ToDataSet();
  const Trial trial = MakeTrial(data, 0);
  const Model sound = TrainedOn(data);
  const Model twin = TrainedOn(trial.training);
  const Verdict verdict = Judge(sound, twin, trial);
  EXPECT_EQ(verdict.objection, "");
  const Quality quality = verdict.quality.value_or(Quality{});
  EXPECT_EQ(quality.answers, data.scores.entries.size() - trial.training.scores.entries.size());
  EXPECT_LT(quality.log_loss, quality.irt_log_loss);

  Model backwards = sound;
  for (Exercise& each : backwards.exercises) each.curve.difficulty *= -1;
  EXPECT_THAT(Judge(backwards, twin, trial).objection, HasSubstr("worse than plain IRT"));
  EXPECT_THAT(Judge(sound, backwards, trial).objection, HasSubstr("worse than plain IRT"));

  Model collapsed = sound;
  collapsed.covariance *= 1e-6;
  EXPECT_THAT(Judge(collapsed, twin, trial).objection, HasSubstr("collapsed"));

  Model broken = sound;
  broken.exercises[0].curve.difficulty = NAN;
  EXPECT_THAT(Judge(broken, twin, trial).objection, HasSubstr("not finite"));
}

TEST(Gate, PassesSmallCourses) {
  for (int seed = 1; seed <= 8; ++seed) {
    const DataSet data = Simulate({.students = seed * seed * 3,
                                   .exercises = 20,
                                   .concepts = 3,
                                   .answers_per_student = 4 + seed * 2,
                                   .seed = static_cast<uint64_t>(seed)})
                             .ToDataSet();
    const Trial trial = MakeTrial(data, seed);
    std::optional<Model> twin;
    if (trial.IsWorthTraining()) twin = TrainedOn(trial.training);
    EXPECT_EQ(Judge(TrainedOn(data), twin, trial).objection, "") << seed;
  }
}

}  // namespace
}  // namespace cogd
