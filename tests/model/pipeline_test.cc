#include "model/training/pipeline.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "model/evaluation/simulation.h"
#include "model/format/model_bytes.h"
#include "model/labelling/review.h"
#include "model/student/posterior.h"
#include "model/student/student.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr SimulationOptions kSmallCourse = {
    .students = 500, .exercises = 120, .concepts = 6, .answers_per_student = 40};

// It has enough labels to judge DCD by.
constexpr SimulationOptions kCourseForDcd = {.students = 100,
                                             .exercises = 200,
                                             .concepts = 6,
                                             .answers_per_student = 20,
                                             .label_share = 0.6};

Model TrainQuietly(const DataSet& data, const TrainingOptions& options = {.device = Device::kCpu}) {
  return Train(data, options, [](std::string_view, double) {});
}

// The share of unlabelled exercises whose likeliest concept is a true one.
double HitRate(const Model& model, const SimulatedCourse& course) {
  double hits = 0;
  for (const auto& [id, truth] : course.true_labels) {
    if (course.given_labels.contains(id)) continue;
    hits += static_cast<double>(
        std::ranges::count(truth.given, model.FindExercise(id).inferred[0].dimension));
  }
  return hits / static_cast<double>(course.true_labels.size() - course.given_labels.size());
}

TEST(Training, RecoversLabelsAndProficiencyFromPracticeByTopic) {
  const SimulatedCourse course = Simulate(kSmallCourse);
  const DataSet data = course.ToDataSet();
  const Model model = TrainQuietly(data);
  EXPECT_GT(HitRate(model, course), 0.95);

  double error = 0;
  double covered = 0;
  for (int student = 0; student < data.students.size(); ++student) {
    const std::vector<Proficiency> diagnosis =
        Student(model, Observe(model, data.responses[student])).Diagnose();
    for (int leaf = 0; leaf < model.tree.leaf_count(); ++leaf) {
      const Proficiency& estimate = diagnosis[model.tree.NodeOfLeaf(leaf)];
      const double truth = course.true_proficiency(student, leaf);
      error += std::abs(estimate.expected - truth);
      covered += estimate.lower <= truth && truth <= estimate.upper ? 1 : 0;
    }
  }
  const auto count = static_cast<double>(course.true_proficiency.size());
  EXPECT_LT(error / count, 0.12);
  EXPECT_NEAR(covered / count, 0.9, 0.05);
}

TEST(Training, RecordsACurveThatFallsAndPredictionsThatMatchTheScores) {
  const DataSet data = Simulate(kSmallCourse).ToDataSet();
  const TrainingRecord record = TrainQuietly(data).record;
  EXPECT_LT(record.losses.back(), record.losses.front());
  int64_t answers = 0;
  for (const CalibrationBin& bin : record.bins) {
    answers += bin.answers;
    // A prediction that had seen its own answer would be off by more.
    if (bin.answers < 1000) continue;
    EXPECT_NEAR(bin.observed, bin.predicted, 0.035);
  }
  EXPECT_EQ(answers, data.scores.entries.size());
}

TEST(Training, RecoversLabelsFromAFixedTestByTheAnswersAlone) {
  const SimulatedCourse course =
      Simulate({.students = 1200, .exercises = 80, .concepts = 4, .answers_per_student = 80});
  EXPECT_GT(HitRate(TrainQuietly(course.ToDataSet()), course), 0.8);
}

TEST(Training, MixedPracticeClaimsNoMoreThanItGetsRight) {
  constexpr int kSeeds = 5;
  double excess = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    // Each student answers a random fifth of a fixed test, in random order.
    SimulatedCourse course = Simulate({.students = 400,
                                       .exercises = 200,
                                       .concepts = 9,
                                       .answers_per_student = 200,
                                       .label_share = 0.2,
                                       .seed = seed});
    std::ranges::shuffle(course.responses, std::mt19937(seed));
    course.responses.resize(course.responses.size() / 5);
    const Model model = TrainQuietly(course.ToDataSet());
    excess += (MeasureCoverage(model).whole.hit_rate - HitRate(model, course)) / kSeeds;
  }
  EXPECT_NEAR(excess, 0, 0.05);
}

TEST(Training, RecoversOneOfSeveralConcepts) {
  const SimulatedCourse course = Simulate({.students = 800,
                                           .exercises = 120,
                                           .concepts = 9,
                                           .label_share = 0.3,
                                           .concepts_per_exercise = 2});
  EXPECT_GT(HitRate(TrainQuietly(course.ToDataSet()), course), 0.85);
}

TEST(Training, EveryAblationChangesTheModel) {
  const DataSet data = Simulate(kCourseForDcd).ToDataSet();
  std::set<std::string> models;
  const std::vector<std::string> ablations = {
      "none",     "no-margin", "no-l2",         "l1", "no-disentanglement", "beta=0:1",
      "no-graph", "no-dcd",    "no-calibration"};
  for (const std::string& ablation : ablations) {
    models.insert(EncodeModel(TrainQuietly(data, {Device::kCpu, 0, ParseRecipe("dcd", ablation)})));
  }
  EXPECT_EQ(models.size(), ablations.size());
}

TEST(Training, StageThatFailsIsLeftOutAndReported) {
  const SimulatedCourse course = Simulate(kCourseForDcd);
  TrainingOptions options{.device = Device::kCpu};
  options.recipe.dcd.learning_rate = NAN;
  options.styles.start_variance = NAN;
  const Model model = TrainQuietly(course.ToDataSet(), options);
  EXPECT_THAT(model.record.left_out,
              ::testing::ElementsAre(LeftOutStage{"dcd", "DCD diverged"},
                                     LeftOutStage{"styles", "the styles diverged"}));
  EXPECT_GT(HitRate(model, course), 0.8);
}

TEST(Training, StopsWhenItHasConverged) {
  const DataSet data = Simulate(kSmallCourse).ToDataSet();
  TrainingOptions options{.device = Device::kCpu};
  const std::vector<double> stopped = TrainQuietly(data, options).record.losses;
  options.calibration.min_cold_iterations = options.calibration.max_iterations;
  const std::vector<double> whole = TrainQuietly(data, options).record.losses;
  EXPECT_LT(stopped.size(), whole.size() / 2);
  EXPECT_NEAR(stopped.back(), whole.back(), 0.001);
}

TEST(Training, OneSeedGivesOneModel) {
  const DataSet data = Simulate(kCourseForDcd).ToDataSet();
  const std::string first = EncodeModel(TrainQuietly(data));
  EXPECT_TRUE(EncodeModel(TrainQuietly(data)) == first);
  EXPECT_FALSE(EncodeModel(TrainQuietly(data, {.device = Device::kCpu, .seed = 1})) == first);
}

TEST(Training, RenamedIdsChangeNothingBeyondNoise) {
  SimulatedCourse course = Simulate(kSmallCourse);
  const std::vector<std::string> old_ids = course.exercise_ids;
  const Model original = TrainQuietly(course.ToDataSet());

  std::mt19937 random(1);
  std::ranges::shuffle(course.student_ids, random);
  std::ranges::shuffle(course.exercise_ids, random);
  LabelsByExercise renamed_labels;
  for (size_t i = 0; i < old_ids.size(); ++i) {
    if (!course.given_labels.contains(old_ids[i])) continue;
    renamed_labels[course.exercise_ids[i]] = course.given_labels[old_ids[i]];
  }
  course.given_labels = renamed_labels;
  const Model renamed = TrainQuietly(course.ToDataSet());
  for (size_t i = 0; i < old_ids.size(); ++i) {
    EXPECT_NEAR(renamed.FindExercise(course.exercise_ids[i]).curve.difficulty,
                original.FindExercise(old_ids[i]).curve.difficulty, 0.1);
  }
}

TEST(Training, DegenerateCoursesGiveAModelThatFollowsTheAnswers) {
  struct Case {
    int students;
    int exercises;
    double score;
    LabelsByExercise labels;
  };
  for (const Case& each : {Case{1, 1, 1, {}}, Case{1, 30, 0, {{"0", {{0}}}}}, Case{40, 1, 0, {}},
                           Case{40, 10, 1, {{"0", {{0, 1}}}, {"1", {.ruled_out = {0, 1}}}}}}) {
    DataSetBuilder builder;
    for (int answer = 0; answer < each.students * each.exercises; ++answer) {
      builder.Add(std::to_string(answer / each.exercises),
                  {std::to_string(answer % each.exercises), each.score});
    }
    const DataSet data = std::move(builder).Build(ConceptTree({{"a", ""}, {"b", ""}}), each.labels);
    const Model model = TrainQuietly(data);
    const ResponseCurve& curve = model.exercises[0].curve;
    const Belief posterior = Posterior(model.population, Observe(model, data.responses[0]));
    EXPECT_NEAR(curve.ExpectedScore(posterior.Ability(curve.relevance)), each.score, 0.35);
  }
}

TEST(Training, NothingToTrainOnIsNamed) {
  EXPECT_THAT([] { TrainQuietly({}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("no responses")));
}

TEST(Training, CudaWithoutAGpuIsNamed) {
  if (ResolveDevice(Device::kAuto) == Device::kCuda) GTEST_SKIP() << "a GPU is present";
  const DataSet data = Simulate({.students = 5}).ToDataSet();
  EXPECT_THAT([&] { TrainQuietly(data, {.device = Device::kCuda}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("use --device cpu")));
}

}  // namespace
}  // namespace cogd
