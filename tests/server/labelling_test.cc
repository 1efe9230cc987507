// Suggestions, suspects, coverage and the record of a training.

#include <string>
#include <vector>

#include "tests/server/with_a_model.h"

namespace cogd {
namespace {

using absl::StatusCode;

using Labelling = WithAModel;

TEST_F(Labelling, SuggestionsFollowLabelsAtOnce) {
  const auto first = [&](const std::string& more = "") {
    return Call(&Exercises::SuggestExercisesToLabel, more).suggestions(0).exercise();
  };
  const std::string id = first().exercise_id();
  EXPECT_EQ(first().concepts(0).probability(), 0.6);
  EXPECT_NE(first("excluded_exercise_ids: ['unknown', '" + id + "']").exercise_id(), id);
  Label(id, "k0");
  EXPECT_NE(first().exercise_id(), id);
  EXPECT_EQ(Call(&Exercises::SuggestExercisesToLabel).suggestions_size(), 17);
  EXPECT_EQ(Call(&Exercises::SuggestExercisesToLabel, "count: 2").suggestions_size(), 2);
  EXPECT_THAT(StatusOf(&Exercises::SuggestExercisesToLabel, "count: 1001"), IsInvalid("count"));
}

TEST_F(Labelling, CorrectingSuspectsBetweenPagesSkipsNone) {
  Label("e0", "k1");
  Label("e12", "k1");
  Label("e6", "k4");
  std::vector<std::string> listed;
  std::string token;
  do {
    const auto page =
        Call(&Exercises::ListSuspectLabels, "page_size: 1 page_token: '" + token + "'");
    listed.push_back(page.suspects(0).exercise_id());
    Label(listed.back(), page.suspects(0).likelier_concept_id());
    token = page.next_page_token();
  } while (!token.empty());
  EXPECT_THAT(listed, ::testing::ElementsAre("e6", "e0", "e12"));
  EXPECT_EQ(Call(&Exercises::ListSuspectLabels).suspects_size(), 0);
}

TEST_F(Labelling, CoverageAndRecordAreTheModels) {
  const v1::GetCoverageResponse coverage = Call(&Exercises::GetCoverage);
  EXPECT_EQ(coverage.concepts(5).concept_id(), "k5");
  EXPECT_EQ(coverage.concepts(5).inferred_exercise_count(), 3);
  EXPECT_NEAR(coverage.course().estimated_hit_rate(), 0.6, 1e-9);
  EXPECT_TRUE(coverage.course().anchored());
  EXPECT_FALSE(Describe("e20").unsure());
  EXPECT_TRUE(Describe("new").unsure());
  const v1::GetTrainingRecordResponse record = Call(&Training::GetTrainingRecord);
  EXPECT_THAT(record.losses(), ::testing::ElementsAre(0.7, 0.6));
  EXPECT_EQ(record.calibration(1).observed_score(), 0.25);
  EXPECT_THAT(StatusOf(&Training::GetTrainingRecord, "model_version: 9"),
              FailsWith(StatusCode::kNotFound, "9"));
}

}  // namespace
}  // namespace cogd
