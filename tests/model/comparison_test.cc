#include "model/training/comparison.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "model/evaluation/figures.h"
#include "model/evaluation/simulation.h"
#include "model/networks/baselines/filling.h"
#include "tests/model/model_results.h"

namespace cogd {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::Gt;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Lt;
using ::testing::ThrowsMessage;

class EveryModel : public ::testing::TestWithParam<std::string_view> {
 protected:
  static FitResults Find(const DataSet& data, std::span<const Pair> pairs, Device device) {
    const TrainingOptions options{.device = device, .recipe = ParseRecipe(GetParam())};
    const auto quiet = [](std::string_view, double) {};
    if (options.recipe.method == Method::kDcd) {
      return ResultsOf(Train(data, options, quiet), data, pairs);
    }
    return ResultsOf(Estimate(data, ToQueries(data, pairs), options, quiet), data);
  }

  static Figures FiguresOn(Device device) {
    const SimulatedCourse course =
        Simulate({.students = 400, .exercises = 60, .concepts = 4, .answers_per_student = 40});
    const Fold fold = MakeFold(course.ToDataSet(), course.true_labels, {.label_share = 0.7});
    return Measure(Find(fold.training, fold.held_out, device), fold, course.true_labels, {});
  }
};

TEST_P(EveryModel, PredictsHeldOutAnswersAndRanksStudents) {
  const Figures figures = FiguresOn(Device::kCpu);
  const bool has_difficulties = GetParam() != "beta-tcvae" && GetParam() != "bkt";
  EXPECT_GT(figures.auc, has_difficulties ? 0.74 : 0.68);
  EXPECT_GT(figures.doa_held_out, 0.66);
  EXPECT_LT(figures.calibration_error, 0.08);
}

// The two devices draw different random numbers, so they agree only as two seeds do.
TEST_P(EveryModel, AgreesOnCudaWithTheCpu) {
  if (ResolveDevice(Device::kAuto) != Device::kCuda) GTEST_SKIP() << "no GPU";
  const Figures cpu = FiguresOn(Device::kCpu);
  const Figures cuda = FiguresOn(Device::kCuda);
  EXPECT_NEAR(cuda.auc, cpu.auc, 0.02);
  EXPECT_NEAR(cuda.doa, cpu.doa, 0.02);
}

TEST_P(EveryModel, AnswersForATinyCourseAndForUnknownIds) {
  DataSetBuilder builder;
  builder.Add("ann", {"x", 1});
  builder.Add("bob", {"x", 0});
  builder.Add("bob", {"y", 0.5});
  const DataSet data = std::move(builder).Build(ConceptTree({Concept{"a"}}), {{"x", {{0}}}});
  const std::vector<Pair> pairs = {{"ann", "y"}, {"new", "x"}, {"bob", "fresh"}, {"new", "fresh"}};
  const FitResults results = Find(data, pairs, Device::kCpu);
  EXPECT_EQ(results.predictions.size(), 4);
  EXPECT_THAT(results.predictions, Each(AllOf(Gt(0), Lt(1))));
  EXPECT_THAT(results.diagnose(1).by_node[0].expected, AllOf(Gt(0), Lt(1)));
  EXPECT_EQ(results.inferred.size(), 2);
  EXPECT_THAT(Find(data, {}, Device::kCpu).predictions, IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Named, EveryModel, ::testing::ValuesIn(ModelNames()),
                         [](const auto& each) {
                           std::string name(each.param);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

// Student i has the same outcome on "u" as on the labelled exercises from number i on, so the
// higher the number, the nearer. "v" shares no student with any.
DataSet Voters(const std::vector<int>& leaves) {
  DataSetBuilder builder;
  LabelsByExercise labels;
  for (size_t student = 0; student < leaves.size(); ++student) {
    labels["e" + std::to_string(student)] = {{leaves[student]}};
    builder.Add(std::to_string(student), {"u", 0});
    for (size_t other = 0; other < leaves.size(); ++other) {
      builder.Add(std::to_string(student),
                  {"e" + std::to_string(other), other >= student ? 0.0 : 1.0});
    }
  }
  builder.Add("loner", {"v", 1});
  return std::move(builder).Build(ConceptTree({{"a"}, {"b"}, {"c"}, {"d"}}), labels);
}

TEST(Filling, FiveMostSimilarLabelledExercisesVoteForTwoConcepts) {
  const DataSet data = Voters({3, 3, 3, 0, 1, 1, 1, 2});
  const auto votes = VoteOnConcepts(data);
  EXPECT_THAT(votes[8], ElementsAre(FieldsAre(1, 0.6), FieldsAre(2, 0.2), FieldsAre(0, 0.2)));
  const std::vector<Labels> filled = FillLabels(data.labels, votes);
  EXPECT_THAT(filled[8].given, ElementsAre(1, 2));
  EXPECT_THAT(filled[9].given, ElementsAre(1, 3));
  EXPECT_THAT(filled[0].given, ElementsAre(3));
}

TEST(Filling, NeedsALabel) {
  EXPECT_THAT([] { VoteOnConcepts(Voters({})); },
              ThrowsMessage<std::runtime_error>(HasSubstr("needs a label")));
}

}  // namespace
}  // namespace cogd
