#include <random>
#include <set>
#include <vector>

#include <gmock/gmock.h>

#include "model/labelling/label_folds.h"
#include "model/labelling/review.h"
#include "model/labelling/suggestions.h"
#include "model/parameters/relabel.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

// Unlabelled, with the exercises of each leaf linked in a ring.
Model Rings(int leaves, int size) {
  Model model = EvenModel(leaves, size);
  for (int exercise = 0; exercise < leaves * size; ++exercise) {
    const int first = exercise / size * size;
    model.neighbours.AddRow(
        {{{first + (exercise + 1) % size, 0.5}, {first + (exercise + size - 1) % size, 0.5}}});
    model.exercises[exercise].labels = {};
    model.exercises[exercise].inferred = {{0, 1.0 / leaves}, {1, 1.0 / leaves}};
  }
  return model;
}

TEST(LabelFolds, KeptSuggestionsWeighNoMoreThanTheModelsOddsPredict) {
  const auto weight_of_kept = [](int kept, int others) {
    std::vector<Labels> labels(kept, {.given = {0}, .suggested_probability = 0.25});
    labels.resize(kept + others, {.given = {0}});
    double weight = 0;
    for (const LabelFold& fold : MakeLabelFolds(labels, /*leaf_count=*/3, 5, /*seed=*/1)) {
      for (const HiddenExercise& each : fold) weight += each.exercise < kept ? each.weight : 0;
    }
    return weight;
  };
  EXPECT_EQ(weight_of_kept(11, 0), 0);
  EXPECT_NEAR(weight_of_kept(11, 3), 1, 1e-6);
  EXPECT_NEAR(weight_of_kept(2, 9), 2, 1e-6);
}

TEST(Suggestions, GoOnceToEachTopicThatHasNoLabel) {
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    const int leaves = std::uniform_int_distribution(2, 12)(random);
    const int size = std::uniform_int_distribution(3, 8)(random);
    Model model = Rings(leaves, size);
    std::set<int> open;
    for (int leaf = 0; leaf < leaves; ++leaf) {
      if (random() % 2 == 0) {
        open.insert(leaf);
      } else {
        model.exercises[static_cast<size_t>(leaf) * size].labels.given = {leaf};
      }
    }
    for (const Suggestion& each : SuggestExercises(model, static_cast<int>(open.size()), {})) {
      EXPECT_EQ(open.erase(each.exercise / size), 1);
      EXPECT_EQ(each.reason, Suggestion::Reason::kNoLabelsNear);
    }
    EXPECT_THAT(open, IsEmpty());
  }
}

TEST(Suggestions, PreferDoubtAndNeverRepeatOrTakeTheLabelledOrExcluded) {
  Model model = Rings(2, 3);
  model.exercises[0].labels.given = {0};
  model.exercises[3].labels.given = {1};
  model.exercises[1].inferred = model.exercises[2].inferred = {{0, 0.99}, {1, 0.01}};
  const auto any = ::testing::_;
  EXPECT_THAT(SuggestExercises(model, 10, std::vector{2, 5}),
              ElementsAre(FieldsAre(4, Suggestion::Reason::kUnsure, any),
                          FieldsAre(1, Suggestion::Reason::kRepresentative, any)));
}

TEST(Suspects, AreTheContradictedLabelsByTheirOdds) {
  std::mt19937 random(1);
  Model model = RandomModel(random);
  EXPECT_THAT(FindSuspects(model), IsEmpty());
  model.exercises[0].labels.given = {1};     // Second likeliest, at 0.25.
  model.exercises[1].labels.given = {4};     // One of four that share 0.15.
  model.exercises[2].labels.given = {2, 5};  // One of its labels is the likeliest.
  EXPECT_THAT(FindSuspects(model),
              ElementsAre(FieldsAre(1, DoubleNear(0.0375, 1e-9), ConceptWeight{1, 0.6}),
                          FieldsAre(0, 0.25, ConceptWeight{0, 0.6})));
}

TEST(Suspects, ModelThatSawNoLabelContradictsNone) {
  const Model blind = Rings(7, 3);
  const Model model = Relabel(blind, blind.tree, {{"k5-0", {{5}}}, {"k2-1", {{2}}}});
  EXPECT_THAT(FindSuspects(model), IsEmpty());
  EXPECT_TRUE(IsUnsure(model.exercises[0]));
  const CourseCoverage coverage = MeasureCoverage(model);
  EXPECT_EQ(coverage.by_leaf[0].inferred, 0);
  EXPECT_EQ(coverage.whole.unsure, 19);
}

TEST(Coverage, CountsEachLeafAndTheCourse) {
  std::mt19937 random(1);
  Model model = RandomModel(random);
  model.exercises[12].inferred.front().weight = 0.3;
  model.exercises[1].response_count = model.exercises[7].response_count = 0;
  model.exercises[2].labels.given = {2, 3};
  const CourseCoverage coverage = MeasureCoverage(model);
  const auto any = ::testing::_;
  EXPECT_THAT(coverage.by_leaf[0], FieldsAre(2, 3, 1, 500, true, DoubleNear(0.5, 1e-9), any, any));
  EXPECT_THAT(coverage.by_leaf[1], FieldsAre(2, 3, 0, 300, false, DoubleNear(0.6, 1e-9), any, any));
  EXPECT_EQ(coverage.by_leaf[3].labelled, 3);
  EXPECT_THAT(coverage.whole,
              FieldsAre(12, 18, 1, 2800, false, DoubleNear(10.5 / 18, 1e-9), any, any));
}

TEST(Coverage, IntervalIsWilsonsForTheCheckedAndTheInferredTogether) {
  std::mt19937 random(1);
  Model model = RandomModel(random);
  model.record.checked_labels = 14;  // With the prior's 4 and 18 inferred, that is worth 9 trials.
  const CourseCoverage coverage = MeasureCoverage(model);
  EXPECT_NEAR(coverage.whole.hit_rate_lower, 0.340, 0.001);
  EXPECT_NEAR(coverage.whole.hit_rate_upper, 0.814, 0.001);
  EXPECT_LT(coverage.by_leaf[0].hit_rate_lower, coverage.whole.hit_rate_lower);
}

}  // namespace
}  // namespace cogd
