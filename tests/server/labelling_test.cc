// Suggestions, suspects, coverage and the record of a training.

#include <span>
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

TEST_F(Labelling, CheckedOrRetiredExerciseIsNoSuspectUntilItsLabelsChange) {
  const auto suspects = [&] {
    const int count = Call(&Exercises::ListSuspectLabels).suspects_size();
    EXPECT_EQ(Call(&Exercises::SearchExercises, "filter: FILTER_SUSPECT").total_count(), count);
    return count;
  };
  Label("e0", "k1");
  Label("e6", "k4");
  EXPECT_EQ(suspects(), 2);
  Call(&Exercises::UpdateExercises,
       "updates { exercise_id: 'e6' record { status: EXERCISE_STATUS_RETIRED } }");
  Call(&Exercises::UpdateLabels, "updates { exercise_id: 'e0' checked: true }");
  Label("e0", "k1");
  Publish();
  EXPECT_EQ(suspects(), 0);
  EXPECT_TRUE(Describe("e0").checked());
  Label("e0", "k2");
  EXPECT_EQ(suspects(), 1);
}

TEST_F(Labelling, SearchFindsWordsInIdsAndTextsAndPagesInNaturalOrder) {
  Call(&Exercises::UpdateExercises, R"(
      updates { exercise_id: 'e10' record { text: 'Find the Co-ordinates of É, as in e2.' } }
      updates { exercise_id: 'e3' record { text: 'coordinates' status: EXERCISE_STATUS_RETIRED } })");
  Answer("ann", "E2b", 1);
  const auto found = [&](const std::string& request) {
    std::vector<std::string> ids;
    std::string token;
    do {
      const auto page =
          Call(&Exercises::SearchExercises, request + " page_size: 2 page_token: '" + token + "'");
      ids.insert(ids.end(), page.exercise_ids().begin(), page.exercise_ids().end());
      token = page.next_page_token();
    } while (!token.empty());
    return ids;
  };
  using ::testing::ElementsAre;
  EXPECT_THAT(found("query: 'COORDINATES'"), ElementsAre("e3", "e10"));
  EXPECT_THAT(found("query: 'e, co-ordinates'"), ElementsAre("e10"));
  EXPECT_THAT(found("query: 'coordinates' filter: FILTER_RETIRED"), ElementsAre("e3"));
  const std::vector<std::string> all = found("");
  EXPECT_EQ(all.size(), model.exercises.size() + 1);
  EXPECT_THAT(std::span(all).first(5), ElementsAre("e0", "e1", "e2", "E2b", "e3"));
  const std::vector<std::string> like_e2 = found("query: 'e2 '");
  EXPECT_THAT(std::span(like_e2).first(4), ElementsAre("e2", "E2b", "e10", "e20"));
  EXPECT_THAT(found("concept_id: 'k0' filter: FILTER_LABELLED"), ElementsAre("e0", "e6"));
}

TEST_F(Labelling, EditorKeepsAnExerciseUntilTakingAnotherOrForAMinute) {
  const auto reserve = [&](const std::string& editor, const std::string& exercise) {
    return Call(&Exercises::ReserveExercise,
                "editor_id: '" + editor + "' exercise_id: '" + exercise + "'")
        .reserved();
  };
  EXPECT_TRUE(reserve("one", "e20"));
  EXPECT_TRUE(reserve("one", "e20"));
  EXPECT_FALSE(reserve("two", "e20"));
  EXPECT_TRUE(reserve("one", "e21"));
  EXPECT_TRUE(reserve("two", "e20"));
  MakeOlder(url, "reserved_exercises", "expires_at", "1 minute");
  EXPECT_TRUE(reserve("three", "e21"));
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM reserved_exercises"), "1");
}

TEST_F(Labelling, WriteThatExpectsAnotherStateChangesNothing) {
  const std::string edit =
      "updates { exercise_id: 'e0' record { text: 'new' } expected_record { text: '' } }";
  Call(&Exercises::UpdateExercises, edit);
  EXPECT_THAT(StatusOf(&Exercises::UpdateExercises, edit),
              FailsWith(StatusCode::kAborted, "expected_record"));
  Publish();
  Call(&Training::ActivateModel,
       "model_version: 1 pin: true expected_model_version: 2 expected_pinned: false");
  for (const char* stale : {"expected_model_version: 2", "expected_pinned: false"}) {
    EXPECT_THAT(StatusOf(&Training::ActivateModel, stale),
                FailsWith(StatusCode::kAborted, "model 1 is now active and pinned"));
  }
  EXPECT_TRUE(Call(&Courses::GetCourse).course().model_pinned());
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
