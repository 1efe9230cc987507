// Exercises that learn between trainings, and the accuracy of their forecasts.

#include <atomic>
#include <cmath>
#include <format>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <absl/strings/str_cat.h>

#include "storage/responses/recorder.h"
#include "tests/server/live_servers.h"
#include "tests/support/eventually.h"

namespace cogd {
namespace {

// NOLINTNEXTLINE(misc-multiple-inheritance): a parameter needs this interface.
class LiveUnderEitherModel : public LiveExercises, public ::testing::WithParamInterface<bool> {
 protected:
  LiveUnderEitherModel() : LiveExercises(GetParam()) {}
};

INSTANTIATE_TEST_SUITE_P(StillOrChanging, LiveUnderEitherModel, ::testing::Bool());

TEST_P(LiveUnderEitherModel, AnAnswerInformsItsExerciseInTheNextCallOnAnyServer) {
  const v1::Exercise trained = Describe("k0-10");
  const double expected = Predict("ann", "k0-10").predicted_score();
  for (int i = 0; i < 5; ++i) {
    const std::vector<std::string> before = NamingReplies(other, "ann");
    Record(TimedRow(absl::StrCat("s", i), "k0-10", 0, i));
    const std::vector<std::string> after = NamingReplies(other, "ann");
    for (size_t call = 0; call < after.size(); ++call) EXPECT_NE(after[call], before[call]);
  }
  EXPECT_LT(Predict("ann", "k0-10").predicted_score(), expected);
  EXPECT_GT(Describe("k0-10").difficulty(), trained.difficulty());
  EXPECT_EQ(Describe("k0-10").answer_count(), trained.answer_count() + 5);
}

TEST_F(LiveExercises, ANamedModelKeepsItsExercisesFrozen) {
  const std::string frozen = "student_ids: 'ann' model_version: 1";
  const std::vector<std::string> before = NamingReplies(*this, "ann", 1);
  const std::string proficiency = Content(Call(&Diagnoses::BatchGetProficiency, frozen));
  Record(ClassRows("k0-10", 0) + ClassRows("k0-0", 0) + ClassRows("unheard-of", 0));
  EXPECT_EQ(NamingReplies(*this, "ann", 1), before);
  EXPECT_EQ(Content(Call(&Diagnoses::BatchGetProficiency, frozen)), proficiency);

  Publish();
  EXPECT_EQ(Call(&Diagnoses::BatchGetProficiency, frozen).model_version(), 1);
  EXPECT_EQ(Call(&Diagnoses::PredictScores, "model_version: 1").model_version(), 1);
  EXPECT_THAT(StatusOf(&Diagnoses::PredictScores, "model_version: -1"),
              IsInvalid("model_version is negative"));
  EXPECT_TRUE(absl::IsNotFound(StatusOf(&Diagnoses::BatchGetProficiency, "model_version: 9")));
}

TEST_P(LiveUnderEitherModel, AStudentWhoDoesNothingDoesNotMove) {
  Record(TimedRow("ann", "k0-10", 1, 0));
  const std::string ann = "student_ids: 'ann'";
  const std::string before = Content(Call(&Diagnoses::BatchGetProficiency, ann));
  Record(ClassRows("k0-10", 0) + ClassRows("k0-0", 0));
  EXPECT_EQ(Content(Call(&Diagnoses::BatchGetProficiency, ann)), before);
}

TEST_F(LiveExercises, AnExerciseThatOnlyHasAnswersIsListed) {
  Record(ClassRows("k0-new", 0) + ClassRows("a", 1) + ClassRows("z", 1));
  std::vector<std::string> ids;
  ForEachPage(&Exercises::ListExercises, "", [&](const v1::ListExercisesResponse& page) {
    for (const v1::Exercise& each : page.exercises()) ids.push_back(each.exercise_id());
  });
  EXPECT_EQ(ids.size(), model.exercises.size() + 3);
  EXPECT_TRUE(std::ranges::is_sorted(ids));
  EXPECT_GT(Describe("k0-new").difficulty(), Describe("a").difficulty() + 1);
}

TEST_F(LiveExercises, WhatIsTakenBackLeavesNoTrace) {
  Record(ClassRows("k0-10", 1, 3));
  const std::vector<std::string> before = AllReplies(other, "s0");
  const auto expect_no_trace = [&](const auto& take_back) {
    EXPECT_NE(AllReplies(other, "s0"), before);
    take_back();
    EXPECT_EQ(AllReplies(other, "s0"), before);
  };
  Record(TimedRow("s1", "k0-11", 0, 20) + TimedRow("s0", "k0-11", 0, 21));
  expect_no_trace([&] { Call(&Responses::VoidResponses, "exercise_id: 'k0-11'"); });
  Record(TimedRow("eve", "k0-10", 0, 22) + TimedRow("eve", "only-hers", 0, 23));
  expect_no_trace([&] { Call(&Responses::EraseStudent, "student_id: 'eve'"); });
  const int64_t import_id = Import(ClassRows("k0-12", 0));
  expect_no_trace([&] { Undo(import_id); });
}

TEST_F(LiveExercises, AFileThatIsUndoneAndImportedAgainDoesNotTestTheModelThatItTrained) {
  const std::string rows = ClassRows("k0-12", 0);
  const int64_t import_id = Import(rows);
  Publish();
  Undo(import_id);
  Import(rows);
  EXPECT_FALSE(Call(&Training::GetModel).model().has_live_accuracy());
  Publish();
  Record(TimedRow("s1", "k0-11", 0, 20));
  EXPECT_EQ(Call(&Training::GetModel).model().live_accuracy().answer_count(), 1);
}

TEST_F(LiveExercises, ARegradedAnswerCountsOnceWithItsNewScore) {
  const v1::Exercise trained = Describe("k0-10");
  Record(TimedRow("s0", "k0-10", 0, 0));
  EXPECT_GT(Describe("k0-10").difficulty(), trained.difficulty());
  Record(TimedRow("s0", "k0-10", 1, 0, /*revision=*/1));
  EXPECT_LT(Describe("k0-10").difficulty(), trained.difficulty());
  EXPECT_EQ(Describe("k0-10").answer_count(), trained.answer_count() + 1);

  // One that the model was trained on waits for the next training.
  Publish();
  Record(TimedRow("s0", "k0-10", 0, 0, /*revision=*/2));
  EXPECT_EQ(Describe("k0-10").answer_count(), trained.answer_count());
}

TEST_F(LiveExercises, AWriteThatCommitsAfterALaterOneWasTrainedOnStillCounts) {
  Record(TimedRow("s0", "k0-10", 0, 0));
  const v1::Exercise expected = Describe("k0-10");
  // As if the training had missed this write, but had seen one with a higher arrival.
  RunSql(url, "UPDATE models SET last_arrival = (SELECT max(arrival) + 1 FROM responses)");
  ReplaceServer();
  EXPECT_EQ(Describe("k0-10").answer_count(), expected.answer_count());
  EXPECT_EQ(Describe("k0-10").difficulty(), expected.difficulty());
}

TEST_F(LiveExercises, AnErasureThroughAnotherServerReachesThisOnesMemoryWithoutACall) {
  Record(ClassRows("k0-10", 0));
  Describe("k0-10");
  const double held = Gauge("cogd_live_cache_bytes");
  other.Call(&Responses::EraseStudent, "student_id: 's0'");
  // The course may be read again for its masteries, and is then one student smaller.
  EXPECT_TRUE(Eventually([&] { return Gauge("cogd_live_cache_bytes") < held; }));
  EXPECT_EQ(Call(&Training::GetModel).model().live_accuracy().answer_count(), 9);
}

TEST_F(LiveExercises, CoursesBeyondTheMemoryAreEvictedAndGiveTheSameRepliesAfterwards) {
  constexpr int64_t kLimit = 400'000;
  ReplaceServer({.live_cache_bytes = kLimit});
  std::map<std::string, std::string> replies;
  for (int i = 0; i < 8; ++i) {
    const std::string course = absl::StrCat("course_id: 'c", i, "' ");
    Call(&Courses::CreateCourse, course + "source_course_id: 'maths'");
    Record(course + ClassRows("k0-10", 0, 1 + i));
    replies[course] = Content(Call(&Exercises::ListExercises, course));
  }
  EXPECT_TRUE(Eventually([&] { return Gauge("cogd_live_cache_bytes") <= kLimit; }));
  for (const auto& [course, reply] : replies) {
    EXPECT_EQ(Content(Call(&Exercises::ListExercises, course)), reply);
  }
}

TEST_F(LiveExercises, ACourseLearnsBeforeItsFirstTraining) {
  const std::string young = "course_id: 'young' ";
  Call(&Courses::CreateCourse, young);
  Call(&Courses::UpdateConceptTree, young + "concepts { concept_id: 'k0' }");
  Record(young + ClassRows("hard", 0) + ClassRows("easy", 1));
  const auto reply = other.Call(&Diagnoses::PredictScores, young + R"(
      pairs { student_id: 'new' exercise_id: 'hard' }
      pairs { student_id: 'new' exercise_id: 'easy' })");
  EXPECT_EQ(reply.model_version(), 0);
  EXPECT_LT(reply.predictions(0).predicted_score(), 0.35);
  EXPECT_GT(reply.predictions(1).predicted_score(), 0.65);
  EXPECT_EQ(Call(&Exercises::ListExercises, young).exercises(0).answer_count(), 10);
  EXPECT_EQ(Call(&Training::ListModels, young).untrained_live_accuracy().answer_count(), 20);
}

TEST_F(LiveExercises, ACourseThatOutgrowsItsMemorySaysSoUntilItsNextModel) {
  constexpr int64_t kLimit = 400'000;
  ReplaceServer({.live_cache_bytes = kLimit});
  for (const char* exercise : {"k0-1", "k0-2", "k0-3"}) Record(ClassRows(exercise, 1, 1000));
  EXPECT_TRUE(Call(&Exercises::ListExercises).catching_up());
  const double held = Gauge("cogd_live_cache_bytes");
  Record(ClassRows("k0-4", 1, 1000));
  EXPECT_TRUE(Call(&Diagnoses::ListProficiency).catching_up());
  EXPECT_EQ(Gauge("cogd_live_cache_bytes"), held);
  Publish();
  EXPECT_FALSE(Call(&Exercises::ListExercises).catching_up());
}

TEST_F(LiveExercises, ByDefaultANewExerciseGetsItsAnswersButNotFromANamedModel) {
  Label("new", "k0");
  const auto picks_of_new = [&](const std::string& request) {
    return std::ranges::count(Call(&Diagnoses::SelectNextExercises, request).exercises(),
                              v1::SelectedExercise::REASON_NEW_EXERCISE,
                              &v1::SelectedExercise::reason);
  };
  const auto picks_in_hundred_tests = [&](const std::string& request) {
    int64_t picks = 0;
    for (int seed = 1; seed <= 100; ++seed) {
      picks += picks_of_new(absl::StrCat(request, " constraints { seed: ", seed, " }"));
    }
    return picks;
  };
  EXPECT_NEAR(picks_in_hundred_tests(""), 10, 6);
  EXPECT_EQ(picks_in_hundred_tests("model_version: 1"), 0);
  Call(&Courses::UpdateCourse, "settings { new_exercise_share: 1 }");
  EXPECT_EQ(picks_of_new("model_version: 1"), 1);
  Record(ClassRows("new", 1, 29));
  EXPECT_EQ(picks_of_new(""), 1);
  Record(TimedRow("last", "new", 0, 0));
  EXPECT_EQ(picks_of_new(""), 0);
}

TEST_P(LiveUnderEitherModel, AccuracyIsThatOfThePredictionsBeforeEachAnswerAndOutlastsTheModel) {
  EXPECT_FALSE(Call(&Training::GetModel).model().has_live_accuracy());
  constexpr int kAnswers = 40;
  double loss = 0;
  double mean = 0;
  for (int i = 0; i < kAnswers; ++i) {
    const std::string student = absl::StrCat("s", i % 8);
    const std::string exercise = absl::StrCat("k0-", 8 + i / 8);
    const double score = random() % 3 == 0 ? 0 : 1;
    const double forecast =
        Call(&Diagnoses::PredictScores,
             std::format(
                 "pairs {{ student_id: '{}' exercise_id: '{}' occurred_at {{ seconds: {} }} }}",
                 student, exercise, kFirstSecond + int64_t{60} * i))
            .predictions(0)
            .predicted_score();
    loss -= std::log(score == 1 ? forecast : 1 - forecast) / kAnswers;
    mean += score / kAnswers;
    Record(TimedRow(student, exercise, score, i));
  }
  const v1::LiveAccuracy accuracy = other.Call(&Training::GetModel).model().live_accuracy();
  EXPECT_EQ(accuracy.answer_count(), kAnswers);
  // Where ability is constant, a prediction weighs the earlier answers together.
  EXPECT_NEAR(accuracy.log_loss(), loss, GetParam() ? 1e-6 : 0.01);
  EXPECT_NEAR(accuracy.constant_log_loss(),
              -mean * std::log(mean) - (1 - mean) * std::log(1 - mean), 1e-9);
  EXPECT_EQ(accuracy.watermark(), Call(&Courses::GetCourse).course().watermark());

  EXPECT_TRUE(Eventually([&] { return Gauge("cogd_course_live_answers") == kAnswers; }));
  EXPECT_EQ(Gauge("cogd_course_live_log_loss"), accuracy.log_loss());
  EXPECT_EQ(Gauge("cogd_course_live_calibration_error"), accuracy.calibration_error());
  Publish();
  ReplaceServer();
  const v1::ListModelsResponse listed = Call(&Training::ListModels);
  EXPECT_FALSE(listed.models(0).has_live_accuracy());
  EXPECT_EQ(listed.models(1).live_accuracy().log_loss(), accuracy.log_loss());
  Call(&Courses::UpdateCourse, "settings { retention { models: 1 monthly: false } }");
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM live_accuracy WHERE model_version = 1"), "0");
}

class LiveAfterAnImport : public WithAModel {};

TEST_F(LiveAfterAnImport, RepliesSaySoUntilTheBackgroundHasCaughtUp) {
  constexpr int kBatches = 11;
  constexpr int kRows = 10'000;
  const int64_t trained = Describe("e0").answer_count();
  storage::Recorder recorder;
  std::vector<ResponseEvent> rows;
  rows.reserve(size_t{kBatches} * kRows);
  for (int i = 0; i < kBatches * kRows; ++i) {
    rows.push_back(
        {absl::StrCat("s", i / 20), {absl::StrCat("e", i % 20), i % 3 == 0 ? 0.0 : 1.0}});
  }
  server.reset();
  for (int batch = 0; batch < kBatches; ++batch) {
    Must(recorder.Record(database, "maths", std::span(rows).subspan(size_t{kRows} * batch, kRows)));
  }
  ReplaceServer();
  const auto reply = Call(&Diagnoses::BatchGetProficiency, "student_ids: 's0'");
  EXPECT_TRUE(reply.catching_up());
  EXPECT_FALSE(reply.students(0).unknown_student());
  // No call is made meanwhile.
  EXPECT_TRUE(Eventually([&] { return Gauge("cogd_course_live_answers") == kBatches * kRows; }));
  EXPECT_FALSE(Call(&Diagnoses::BatchGetProficiency, "student_ids: 's0'").catching_up());
  EXPECT_EQ(Describe("e0").answer_count(), trained + kBatches * kRows / 20);
}

TEST_P(LiveUnderEitherModel, TwoServersAndOneThatRestartsAgreeAfterEveryRandomWrite) {
  Replica restarting(url);
  std::vector writers = {RandomWriter(Caller{channel}, 1), RandomWriter(Caller{other.channel}, 2)};
  std::vector<int64_t> imports;
  for (int step = 0; step < 120; ++step) {
    RandomWriter& writer = writers[random() % 2];
    if (step % 40 == 20) {
      ServeUnder(std::vector{"FIRST", "BEST", "ALL"}[step / 40]);
    } else if (step % 16 == 5) {
      imports.push_back(Import(writer.NewRows() + writer.NewRows()));
    } else if (step % 32 == 27) {
      Undo(imports[imports.size() - 1 - random() % 2]);
    } else {
      writer.Write();
    }
    const std::string student = writer.Student();
    const std::vector<std::string> expected = AllReplies(*this, student);
    // The others have several writes to catch up with, or all of them.
    if (step % 3 == 0) {
      ASSERT_EQ(AllReplies(other, student), expected) << "step " << step;
    }
    if (step % 8 == 7) restarting.Restart();
    if (step % 2 == 1) {
      ASSERT_EQ(AllReplies(restarting, student), expected) << "step " << step;
    }
  }
}

TEST_F(LiveExercises, ServersThatWereReadDuringConcurrentWritesAgreeWithANewOne) {
  for (int round = 0; round < 4; ++round) {
    std::atomic<int> writing = 2;
    const auto write = [&](Caller server, int seed) {
      RandomWriter writer(std::move(server), seed);
      for (int step = 0; step < 40; ++step) writer.Write();
      --writing;
    };
    const auto read = [&](Caller server) {
      while (writing > 0) server.Call(&Diagnoses::ListProficiency);
    };
    {
      const std::jthread first(write, Caller{channel}, 10 + round);
      const std::jthread second(write, Caller{other.channel}, 20 + round);
      const std::jthread third(read, Caller{channel});
      const std::jthread fourth(read, Caller{other.channel});
      Publish();
    }
    Replica fresh(url);
    const std::vector<std::string> expected = AllReplies(fresh, "s0");
    EXPECT_EQ(AllReplies(*this, "s0"), expected);
    EXPECT_EQ(AllReplies(other, "s0"), expected);
  }
}

}  // namespace
}  // namespace cogd
