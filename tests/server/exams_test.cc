#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "cogd/v1/exam.grpc.pb.h"
#include "tests/server/live_servers.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;
using ExamStub = v1::ExamService::Stub;
using ImportStub = v1::ImportService::Stub;

// A course with a bank of the exercises q0 to q39, and no model.
class Exams : public RunningServer {
 protected:
  Exams() {
    Call(&Courses::UpdateConceptTree, "concepts { concept_id: 'all' }");
    std::string updates;
    for (int number = 0; number < 40; ++number) {
      updates += Anchor(absl::StrCat("q", number), 1.5, number / 10.0 - 2);
    }
    Call(&Exercises::UpdateExercises, updates);
  }

  static std::string Anchor(const std::string& id, double a, double b) {
    return absl::StrCat("updates { exercise_id: '", id,
                        "' record { parameters { discrimination: ", a, " difficulty: ", b,
                        " } } }");
  }

  // The student knows the exercises below `reach`. Returns the last reply.
  static v1::SelectNextExercisesResponse Sit(Caller& server, std::string request, int reach,
                                             std::vector<std::string>& asked) {
    while (true) {
      auto reply = server.Call(&Diagnoses::SelectNextExercises, request);
      if (reply.exercises().empty()) return reply;
      const std::string& id = asked.emplace_back(reply.exercises(0).exercise_id());
      absl::StrAppend(&request, " answers { exercise_id: '", id,
                      "' score: ", std::stoi(id.substr(1)) < reach ? 1 : 0, " }");
    }
  }

  std::vector<double> StoredScores() {
    std::vector<double> scores;
    for (const auto reply = Call(&Responses::ListResponses); const auto& each : reply.responses()) {
      scores.push_back(each.response().score());
    }
    return scores;
  }
};

TEST_F(Exams, ATestStopsOnTheErrorOrOnTheDecision) {
  Call(&Courses::UpdateCourse,
       "settings { reporting { origin: 500 unit: 100 levels { name: 'pass' cut_score: 600 } } }");
  std::vector<std::string> asked;
  auto reply = Sit(*this, "stopping { max_standard_error: 0.45 }", 25, asked);
  EXPECT_EQ(reply.stop_reason(), v1::STOP_REASON_PRECISION);
  EXPECT_NEAR(reply.score().standard_error(), 0.43, 0.02);
  EXPECT_NEAR(reply.score().scaled_score(), 540, 25);
  EXPECT_EQ(reply.score().level(), "below pass");

  asked.clear();
  reply = Sit(*this, "cut_score: 400 stopping { level_confidence: 0.99 }", 35, asked);
  EXPECT_EQ(asked.at(0), "q10");
  EXPECT_EQ(reply.stop_reason(), v1::STOP_REASON_DECISION);
  EXPECT_EQ(reply.score().level(), "at or above");
  EXPECT_GE(reply.score().level_probabilities(1).probability(), 0.99);
}

TEST_F(Exams, TheCapHoldsAcrossServersThatRace) {
  constexpr int kTestsEach = 15;
  Call(&Courses::UpdateCourse, "settings { max_exposure: 0.2 }");
  const Replica other(url);
  std::mutex mutex;
  std::map<std::string, int> counts;
  {
    std::vector<std::jthread> clients;
    for (const auto& each : {channel, other.channel, channel, other.channel}) {
      clients.emplace_back([&, caller = Caller{each}]() mutable {
        for (int test = 0; test < kTestsEach; ++test) {
          std::vector<std::string> asked;
          Sit(caller, "goal: GOAL_SCORE stopping { max_length: 4 }", 20, asked);
          EXPECT_EQ(asked.size(), 4);
          const std::scoped_lock lock(mutex);
          for (const std::string& id : asked) ++counts[id];
        }
      });
    }
  }
  Call(&Diagnoses::SelectNextExercises, "goal: GOAL_PRACTISE");
  std::map<std::string, int> reported;
  double shared = 0;
  ForEachPage(&ExamStub::ListExposures, "", [&](const v1::ListExposuresResponse& page) {
    for (const v1::Exposure& each : page.exposures()) {
      reported[each.exercise_id()] = static_cast<int>(each.test_count());
      shared += static_cast<double>(each.test_count() * (each.test_count() - 1));
    }
  });
  EXPECT_EQ(reported, counts);
  const auto report = Call(&ExamStub::ListExposures);
  EXPECT_EQ(report.test_count(), 60);
  EXPECT_EQ(report.exposures(0).test_count(), 12);
  EXPECT_NEAR(report.overlap(), shared / (60 * 59 * 4), 1e-9);

  Call(&Courses::UpdateCourse, "settings { max_exposure: 0.5 }");
  EXPECT_EQ(Call(&ExamStub::ListExposures).test_count(), 0);
}

TEST_F(Exams, ABankThatIsTooSmallForItsCapSaysSoAndRecovers) {
  Call(&Courses::UpdateCourse, "settings { max_exposure: 0.5 }");
  EXPECT_EQ(Call(&Diagnoses::SelectNextExercises, "count: 40").exercises_size(), 40);
  EXPECT_THAT(Call(&Diagnoses::SelectNextExercises).shortage(),
              HasSubstr("40 at the course's max_exposure"));
  EXPECT_EQ(Call(&Diagnoses::SelectNextExercises).exercises_size(), 1);
}

TEST_F(Exams, AnUnlabelledExerciseCountsTowardsTheOnlyConcept) {
  const auto selected = [&](const std::string& limits) {
    return Call(&Diagnoses::SelectNextExercises,
                "goal: GOAL_SCORE count: 3 constraints { quotas { concept_id: 'all' " + limits +
                    " } }")
        .exercises_size();
  };
  EXPECT_EQ(selected("min_count: 2"), 3);
  EXPECT_EQ(selected("max_count: 1"), 1);
}

TEST_F(Exams, ARegradeFollowsTheChoicesAndOutlastsARetry) {
  const std::string rows = R"(
      responses { student_id: 'a' exercise_id: 'q1' score: 0 max_score: 2 choice: 'b' event_id: '1' }
      responses { student_id: 'b' exercise_id: 'q1' score: 1 choice: 'A' event_id: '2' }
      responses { student_id: 'c' exercise_id: 'q1' score: 1 event_id: '3' }
      responses { student_id: 'd' exercise_id: 'q2' score: 0 choice: 'B' event_id: '4' })";
  Call(&Responses::RecordResponses, rows);
  const double before = Call(&ExamStub::ListScores).students(0).score().ability();
  EXPECT_THAT(
      StatusOf(&Responses::RegradeExercise, "exercise_id: 'q1' right_choices: '8'").message(),
      HasSubstr("its choices are A, B"));
  for (const int changed : {2, 0}) {
    EXPECT_EQ(
        Call(&Responses::RegradeExercise, "exercise_id: 'q1' right_choices: 'B'").regraded_count(),
        changed);
    EXPECT_EQ(Call(&Responses::RecordResponses, rows).results(0).outcome(),
              v1::ResponseResult::OUTCOME_DUPLICATE);
    EXPECT_THAT(StoredScores(), ::testing::ElementsAre(2, 0, 1, 0));
  }
  EXPECT_GT(Call(&ExamStub::ListScores).students(0).score().ability(), before);
  const auto change = Call(&Responses::ListResponseChanges).changes().rbegin()[0];
  EXPECT_EQ(change.kind(), v1::ResponseChange::KIND_REGRADED);
  EXPECT_EQ(change.response().response().revision(), 1);
  EXPECT_NE(change.response().response().choice(), "");
}

TEST_F(Exams, UndoingAnImportPutsTheParametersBack) {
  const auto parameters = [&] {
    return Call(&Exercises::BatchGetExercises, "exercise_ids: 'q1'")
        .exercises(0)
        .bank_entry()
        .parameters();
  };
  Call(&ImportStub::CreateImport);
  Call(&Exercises::UpdateExercises, "import_id: 1 " + Anchor("q1", 0.5, 3));
  EXPECT_EQ(parameters().difficulty(), 3);
  Call(&ImportStub::UndoImport, "import_id: 1");
  EXPECT_EQ(parameters().difficulty(), -1.9);
  Call(&Courses::CreateCourse, "course_id: 'next' source_course_id: 'maths'");
  EXPECT_GT(Call(&ExamStub::GetPrecision, "course_id: 'next'").information(16).bank_information(),
            10);
}

TEST_F(Exams, BadRequestsNameTheirFault) {
  for (const auto& [parameters, cause] :
       {std::pair("discrimination: -1 difficulty: 0", "is not above 0"),
        {"discrimination: nan difficulty: 0", "discrimination"},
        {"discrimination: 1", "difficulty or steps must be given"},
        {"discrimination: 1 steps: [0, inf]", "steps"},
        {"discrimination: 1 steps: [0, 1] guessing: 0.2", "must be 0 with steps"}}) {
    EXPECT_THAT(StatusOf(&Exercises::UpdateExercises,
                         absl::StrCat("updates { exercise_id: 'q' record { parameters { ",
                                      parameters, " } } }")),
                IsInvalid(cause));
  }
  for (const auto& [settings, cause] :
       {std::pair("max_exposure: 20", "max_exposure"),
        {"reporting { unit: 0 }", "unit"},
        {"reporting { levels { name: 'a' } }", "has no cut score"},
        {"reporting { levels [{ name: 'a' cut_score: 1 }, { name: 'b' cut_score: 0 }] }",
         "give the lowest level first"}}) {
    EXPECT_THAT(StatusOf(&Courses::UpdateCourse, absl::StrCat("settings { ", settings, " }")),
                IsInvalid(cause));
  }
  for (const auto& [request, cause] :
       {std::pair("stopping { level_confidence: 0.9 }", "needs a cut_score"),
        {"cut_score: 500", "outside the course's scale"},
        {"goal: GOAL_LEARN cut_score: 0", "must be score"},
        {"goal: GOAL_SCORE concept_ids: 'all'", "does not apply"}}) {
    EXPECT_THAT(StatusOf(&Diagnoses::SelectNextExercises, request), IsInvalid(cause));
  }
  Call(&Groups::UpdateGroup, "group_id: 'g' added_student_ids: 'ann'");
  EXPECT_THAT(
      StatusOf(&ExamStub::MeasureBias, "reference_group_id: 'g' focal_group_id: 'g'").message(),
      HasSubstr("no student in common"));
}

}  // namespace
}  // namespace cogd
