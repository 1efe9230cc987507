// Diagnose and SelectNextExercises.

#include <atomic>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "model/selection/selection.h"
#include "tests/server/with_a_model.h"
#include "tests/support/eventually.h"

namespace cogd {
namespace {

using absl::StatusCode;

constexpr const char* kTwoAnswers =
    "answers { exercise_id: 'e0' score: 1 } answers { exercise_id: 'e1' score: 1 max_score: 4 } ";

class LiveTest : public WithAModel {
 protected:
  v1::DiagnoseResponse Live(const std::string& more = "") {
    return Call(&Diagnoses::Diagnose, kTwoAnswers + more);
  }
  double K0(const std::string& more = "") {
    return Live(more).student().concepts(kK0).proficiency();
  }
};

TEST_F(LiveTest, SentAnswersGiveWhatStoredOnesWouldAndAreNotStored) {
  const std::string before = Call(&Courses::GetCourse).SerializeAsString();
  const v1::StudentProficiency alone = Live().student();
  const std::string on_top = Live("student_id: 'ann'").student().SerializeAsString();
  Call(&Diagnoses::SelectNextExercises, kTwoAnswers + std::string("student_id: 'ann'"));
  EXPECT_EQ(Call(&Courses::GetCourse).SerializeAsString(), before);

  Answer("ann", "e1", 0.25);  // Her e0 is stored already.
  EXPECT_EQ(on_top, ProficiencyOf("ann").SerializeAsString());
  EXPECT_EQ(Live("student_id: 'ann'").student().SerializeAsString(), on_top);
  EXPECT_EQ(alone.concepts(kK0).proficiency(), ProficiencyOf("ann").concepts(kK0).proficiency());
  EXPECT_EQ(alone.concepts(kK0).answers(), 1);
  EXPECT_FALSE(alone.unknown_student());
  EXPECT_TRUE(Call(&Diagnoses::Diagnose).student().unknown_student());
}

TEST_F(LiveTest, LongRequestGivesWhatAShortOneDoes) {
  ServeUnder("FIRST");
  const double first = K0();  // Loads the model, which the next call finds in memory.
  EXPECT_EQ(K0(), first);
  std::string repeats;
  for (int i = 0; i < 500; ++i) repeats += "answers { exercise_id: 'e0' score: 0 } ";
  EXPECT_EQ(K0(repeats), first);
}

TEST_F(LiveTest, StoredAttemptIsTheFirst) {
  ServeUnder("FIRST");
  Answer("dee", "e0", 0);
  EXPECT_LT(K0("student_id: 'dee'"), K0());
  EXPECT_EQ(K0("answers { exercise_id: 'e0' score: 0 }"), K0());
}

TEST_F(LiveTest, PinnedModelOutlivesRetrainingEvictionAndRestart) {
  const double first = K0();
  for (int version = 2; version <= 12; ++version) {
    model.typical.difficulty(0) += 0.1;
    Publish();
    Call(&Training::GetJob, absl::StrCat("job_id: ", version));
    EXPECT_EQ(Live().model_version(), version);
  }
  EXPECT_LT(K0(), first - 0.05);
  EXPECT_EQ(K0("model_version: 1"), first);
  ReplaceServer();
  EXPECT_EQ(K0("model_version: 1 student_id: 'ann'"), first);
  EXPECT_EQ(Call(&Diagnoses::SelectNextExercises, "model_version: 3").model_version(), 3);
  EXPECT_THAT(StatusOf(&Diagnoses::Diagnose, "model_version: 13"),
              FailsWith(StatusCode::kNotFound, "13"));
  Publish();
  EXPECT_EQ(Live("model_version: 13").model_version(), 13);
}

TEST_F(LiveTest, ChangesShowInTheNextCallEvenFromACachedRow) {
  const auto pinned = [&] { return Live("model_version: 1").student().concepts(kK0); };
  const double mastery = pinned().mastery_probability();
  Call(&Courses::UpdateCourse, "settings { mastery_threshold: 0.3 }");
  EXPECT_GT(pinned().mastery_probability(), mastery);
  Label("e1", "k0");
  EXPECT_EQ(pinned().answers(), 2);
  Publish();
  EXPECT_EQ(Live().model_version(), 2);
}

TEST_F(LiveTest, NoCallFailsOrMixesModelsWhileTheyAreSwapped) {
  const double first = K0();
  std::atomic<int> newest = 0;
  const auto keep_calling = [&](const std::stop_token& stop, const std::string& student) {
    const auto request = Parse<v1::DiagnoseRequest>(kTwoAnswers + student);
    Diagnoses stub(channel);
    while (!stop.stop_requested()) {
      grpc::ClientContext context;
      v1::DiagnoseResponse reply;
      ASSERT_TRUE(stub.Diagnose(&context, request, &reply).ok());
      ASSERT_EQ(reply.student().concepts(kK0).proficiency() == first,
                reply.model_version() % 2 == 1);
      newest = static_cast<int>(reply.model_version());
    }
  };
  const std::jthread stateless(keep_calling, "");
  const std::jthread stored(keep_calling, "student_id: 'ann'");
  const std::jthread pinned(keep_calling, "model_version: 1");
  const double difficulty = model.typical.difficulty(0);
  for (int version = 2; version <= 12; ++version) {
    model.typical.difficulty(0) = version % 2 == 1 ? difficulty : difficulty + 1;
    Publish();
    ASSERT_TRUE(Eventually([&] { return newest == version; }));
  }
}

TEST_F(LiveTest, SelectionHasEveryPartOfTheRequestAndTheReply) {
  const auto reply = Call(&Diagnoses::SelectNextExercises, R"(
      student_id: 'ann' answers { exercise_id: 'e1' score: 0 } count: 9
      goal: GOAL_PRACTISE success_rate: 0.4 concept_ids: ['c0', 'k3', 'c0']
      constraints {
        pool { exercise_ids: ['e0', 'e2', 'e3', 'e4', 'e6', 'e7', 'e8', 'e9', 'e12', 'e14'] }
        excluded_exercise_ids: 'e6' allow_repeats: true enemy_sets { exercise_ids: ['e1', 'e7'] }
        quotas { concept_id: 'k3' min_count: 1 max_count: 1 } draw_from_best: 3 seed: 5
      })");
  const Selection expected =
      SelectNext(model,
                 {.test = {{"e1", 0}},
                  .count = 9,
                  .goal = Goal::kPractise,
                  .nodes = {0, 5},
                  .success_rate = 0.4,
                  .constraints = {.pool = ExerciseIds{"e0", "e2", "e3", "e8", "e9", "e12", "e14"},
                                  .allows_repeats = true,
                                  .quotas = {{5, 1, 1}},
                                  .draw_from_best = 3,
                                  .seed = 5}},
                 {{"e0", 1}});
  ASSERT_EQ(reply.exercises_size(), 6);
  for (int i = 0; i < reply.exercises_size(); ++i) {
    const v1::SelectedExercise& got = reply.exercises(i);
    EXPECT_EQ(got.exercise_id(), expected.picks[i].exercise_id);
    EXPECT_EQ(got.predicted_score(), expected.picks[i].predicted_score);
    EXPECT_NEAR(got.expected_gain(), expected.picks[i].expected_gain, 1e-6);
    EXPECT_EQ(got.concepts(0).concept_id(), Describe(got.exercise_id()).concepts(0).concept_id());
    EXPECT_EQ(got.exercise_basis(), v1::EXERCISE_BASIS_TRAINED);
  }
  ASSERT_EQ(reply.concepts_size(), 2);
  EXPECT_EQ(reply.concepts(1).proficiency(), expected.diagnosis[5].expected);
  EXPECT_THAT(reply.shortage(),
              ::testing::EndsWith("2 barred by quotas[0] (\"k3\"), enemy_sets[0]"));
}

TEST_F(LiveTest, EachStoppingRuleGivesItsReasonAndNoExercise) {
  for (const auto& [text, reason] : std::vector<std::pair<std::string, v1::StopReason>>{
           {"stopping { max_length: 2 }", v1::STOP_REASON_LENGTH},
           {"stopping { max_interval_width: 0.999 }", v1::STOP_REASON_PRECISION},
           {"stopping { mastery_confidence: 0.500001 }", v1::STOP_REASON_MASTERY},
           {"constraints { pool {} }", v1::STOP_REASON_EMPTY_POOL},
           {"stopping { max_interval_width: 0.999 min_length: 3 }", v1::STOP_REASON_UNSPECIFIED}}) {
    const auto reply = Call(&Diagnoses::SelectNextExercises, kTwoAnswers + text);
    EXPECT_EQ(reply.stop_reason(), reason) << text;
    EXPECT_EQ(reply.exercises_size(), reason == v1::STOP_REASON_UNSPECIFIED ? 1 : 0);
    EXPECT_EQ(reply.concepts_size(), 6);
  }
}

TEST_F(LiveTest, MistakesAreNamedWithTheirPlace) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"answers { exercise_id: 'e0' }", "answers[0]: score is missing"},
           {"answers { exercise_id: 'e0' score: nan }", "answers[0]: score is not a number"},
           {"answers { exercise_id: 'e0' score: 2 }", "score 2 is above max_score 1"},
           {"answers { score: 1 }", "answers[0]: exercise_id is empty"},
           {Repeated("answers {} ", 10'001), "send at most 10000"},
           {"model_version: -1", "model_version is negative"},
           {"count: 101", "count 101 is not from 1 to 100"},
           {"goal: 7", "goal is not one"},
           {"success_rate: 0.5", "success_rate needs the goal practise"},
           {"goal: GOAL_PRACTISE success_rate: 70", "success_rate 70 is not between 0 and 1"},
           {"concept_ids: ['k0', 'div']", "concept_ids[1]: concept \"div\" is unknown"},
           {"constraints { pool { exercise_ids: '' } }", "pool.exercise_ids[0] is empty"},
           {"constraints { quotas { concept_id: 'k0' min_count: 2 max_count: 1 } }",
            "constraints: quotas[0]: max_count 1 is below min_count 2"},
           {"constraints { draw_from_best: -1 }", "draw_from_best -1 is not from 1 to 100"},
           {"stopping { min_length: 5 max_length: 4 }",
            "stopping: max_length 4 is below min_length"},
           {"stopping { max_interval_width: nan }", "max_interval_width nan is not between"},
           {"stopping { mastery_confidence: 0.3 }", "0.3 is not between 0.5 and 1"}}) {
    EXPECT_THAT(StatusOf(&Diagnoses::SelectNextExercises, text),
                FailsWith(StatusCode::kInvalidArgument, cause));
  }
  EXPECT_THAT(StatusOf(&Diagnoses::Diagnose, "course_id: 'other'"),
              FailsWith(StatusCode::kNotFound, "other"));
  EXPECT_THAT(StatusOf(&Diagnoses::SelectNextExercises,
                       "constraints { quotas { concept_id: 'k0' min_count: 9 } }"),
              FailsWith(StatusCode::kFailedPrecondition, "quotas[0] (\"k0\") needs 9 more"));
}

}  // namespace
}  // namespace cogd
