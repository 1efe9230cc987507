// Prerequisites in training, and teaching with the model that comes of it.

#include "tests/model/curriculum.h"

#include <array>
#include <cmath>
#include <random>
#include <string>
#include <utility>

#include <gmock/gmock.h>

#include "model/parameters/warm_start.h"

namespace cogd {
namespace {

using Verdict = PrerequisiteEvidence::Verdict;

TEST(Curriculum, IsTrulyMasteredAndSoonerThanInAFixedOrRandomOrder) {
  const Curriculum curriculum(Learning::kSudden, 0.1, 2);
  const Model model = ModelOf(PastPupils(curriculum, 150));
  const Schooling learning = Teach(curriculum, ByLearning(model), 100);
  EXPECT_LE(learning.exercises, Teach(curriculum, ThreeRightInARow(), 100).exercises);
  EXPECT_LE(learning.exercises, 0.7 * Teach(curriculum, InRandomOrder(), 100).exercises);
  EXPECT_LT(learning.false_share, 0.1);
  EXPECT_EQ(learning.capped_share, 0);
}

// Those who know "late" know "early". "apart" has nothing to do with either, and few answer "rare".
DataSet FourConcepts(int students) {
  std::mt19937 random(1);
  const auto happens = [&](double chance) { return std::bernoulli_distribution(chance)(random); };
  const ConceptTree tree({{"early"}, {"late"}, {"apart"}, {"rare"}});
  LabelsByExercise labels;
  DataSetBuilder builder;
  for (int student = 0; student < students; ++student) {
    const bool knows_early = happens(0.7);
    const std::array knows = {knows_early, knows_early && happens(0.5), happens(0.3), happens(0.5)};
    for (int exercise = 0; exercise < (student < 10 ? 12 : 9); ++exercise) {
      labels[std::to_string(exercise)] = {{exercise / 3}};
      builder.Add(std::to_string(student),
                  {std::to_string(exercise), happens(knows[exercise / 3] ? 0.9 : 0.2) ? 1.0 : 0.0});
    }
  }
  return std::move(builder).Build(tree, labels);
}

TEST(PrerequisiteEvidence, TellsTrueOnesFromUnrelatedAndReversedOnes) {
  DataSet data = FourConcepts(3000);
  const Model without = ModelOf(data);
  data.catalogue.prerequisites = {{"late", "early"}, {"apart", "early"}, {"rare", "late"}};
  EXPECT_FALSE(CanStartFrom(without, data));
  const Model with = ModelOf(data);
  const EvidenceByPrerequisite& found = with.record.prerequisites;
  EXPECT_EQ(found.at({"late", "early"}).verdict, Verdict::kSupported);
  EXPECT_NEAR(found.at({"late", "early"}).prerequisite_score, 0.69, 0.03);
  EXPECT_EQ(found.at({"apart", "early"}).verdict, Verdict::kUnrelated);
  EXPECT_EQ(found.at({"rare", "late"}).verdict, Verdict::kUnknown);
  EXPECT_EQ(found.at({"rare", "late"}).students, 10);

  // Those that the data do not support leave the model as it was.
  data.catalogue.prerequisites = {{"early", "late"}, {"apart", "late"}};
  const Model misled = ModelOf(data);
  EXPECT_EQ(misled.record.prerequisites.at({"early", "late"}).verdict, Verdict::kReversed);
  EXPECT_EQ(misled.population.loadings, without.population.loadings);
}

TEST(PrerequisiteEvidence, SupportedOneTiesItsConceptsCloserInAYoungCourse) {
  const auto correlation = [](const DataSet& data) {
    const Population population = ModelOf(data).population;
    return population.Covariance(0, 1) /
           std::sqrt(population.Covariance(0, 0) * population.Covariance(1, 1));
  };
  DataSet data = FourConcepts(200);
  const double without = correlation(data);
  data.catalogue.prerequisites = {{"late", "early"}};
  EXPECT_GT(correlation(data), without + 0.005);
}

}  // namespace
}  // namespace cogd
