#include <string>
#include <vector>

#include "storage/training/training_data.h"
#include "tests/server/with_a_model.h"

namespace cogd {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;

class Correcting : public WithAModel {
 protected:
  double InK0(const std::string& student_id) {
    return ProficiencyOf(student_id).concepts(kK0).proficiency();
  }

  std::vector<std::string> Listed(const std::string& text) {
    std::vector<std::string> rows;
    ForEachPage(&Responses::ListResponses, text, [&](const auto& page) {
      for (const v1::StoredResponse& each : page.responses()) {
        rows.push_back(absl::StrCat(each.response().student_id(), " ",
                                    each.response().exercise_id(), each.voided() ? " void" : ""));
      }
    });
    return rows;
  }
};

TEST_F(Correcting, EachPolicyCountsItsAttemptInDiagnosisAndTraining) {
  for (const double score : {0.25, 1.0, 0.5}) Answer("thrice", "e0", score);
  for (const auto& [policy, score] : {std::pair("FIRST", 0.25F), {"BEST", 1}, {"LATEST", 0.5}}) {
    ServeUnder(policy);
    Answer(policy, "e0", score);
    EXPECT_EQ(InK0("thrice"), InK0(policy)) << policy;
    const DataSet data = Must(storage::ReadTrainingData(database, "maths")).data;
    EXPECT_EQ(data.scores.entries.back(), (Entry{0, score})) << policy;
  }
}

TEST_F(Correcting, RegradeAndVoidShowInTheNextDiagnosis) {
  const std::string response = "responses { student_id: 'dee' exercise_id: 'e0' event_id: 'x' ";
  Call(&Responses::RecordResponses, response + "score: 0 }");
  EXPECT_LT(InK0("dee"), InK0("nobody"));
  Call(&Responses::RecordResponses, response + "score: 1 revision: 1 }");
  EXPECT_EQ(InK0("dee"), InK0("ann"));
  EXPECT_EQ(Call(&Responses::VoidResponses, "event_ids: 'x'").voided_count(), 1);
  EXPECT_EQ(InK0("dee"), InK0("nobody"));
}

TEST_F(Correcting, ListPagesThroughWhatMatches) {
  for (const char* exercise : {"e1", "e2", "e1"}) Answer("bob", exercise, 1);
  Call(&Responses::VoidResponses, "student_id: 'bob' exercise_id: 'e0'");
  EXPECT_THAT(Listed(""), ElementsAre("ann e0", "bob e1", "bob e2", "bob e1", "cy e0"));
  EXPECT_THAT(Listed("student_id: 'bob' show_voided: true"),
              ElementsAre("bob e0 void", "bob e1", "bob e2", "bob e1"));
  EXPECT_THAT(Listed("exercise_id: 'e0'"), ElementsAre("ann e0", "cy e0"));
}

TEST_F(Correcting, VagueCorrectionsAreRefused) {
  EXPECT_THAT(StatusOf(&Responses::VoidResponses), IsInvalid("say what to void"));
  EXPECT_THAT(StatusOf(&Responses::EraseStudent), IsInvalid("student_id"));
  EXPECT_THAT(Call(&Responses::RecordResponses,
                   "responses { student_id: 'a' exercise_id: 'e' score: 1 revision: 1 }")
                  .results(0)
                  .reason(),
              ::testing::HasSubstr("event_id"));
  EXPECT_EQ(Call(&Courses::GetCourse).course().response_count(), 3);
}

TEST_F(Correcting, ImportOfABatchThatCannotBeParsedDoesNotEndAsIfItWereStored) {
  grpc::ClientContext context;
  const auto stream = Responses(channel).ImportResponses(&context);
  auto batch = Parse<v1::ImportResponsesRequest>("");
  batch.add_responses()->set_student_id("\xFF");
  stream->WriteLast(batch, {});
  EXPECT_THAT(ToStatus(stream->Finish()), IsInvalid("cannot be parsed"));
}

TEST_F(Correcting, CourseMadeAgainAfterItsDeletionHasNothingOfTheOld) {
  Call(&Diagnoses::Diagnose);
  Call(&Courses::DeleteCourse);
  EXPECT_EQ(StatusOf(&Diagnoses::Diagnose).code(), StatusCode::kNotFound);
  EXPECT_EQ(Call(&Courses::CreateCourse).course().response_count(), 0);
  EXPECT_THAT(StatusOf(&Diagnoses::Diagnose),
              FailsWith(StatusCode::kFailedPrecondition, "no concepts"));
}

}  // namespace
}  // namespace cogd
