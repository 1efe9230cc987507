// The RPCs that take in courses, concepts, labels and responses.

#include <string>
#include <utility>
#include <vector>

#include "google/rpc/error_details.pb.h"
#include "tests/server/running_server.h"

namespace cogd {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Result = v1::ResponseResult;

using CourseRpcs = RunningServer;

TEST_F(CourseRpcs, NewCourseHasTheDocumentedDefaults) {
  const v1::CourseSettings settings = Call(&Courses::GetCourse).course().settings();
  EXPECT_EQ(settings.mastery_threshold(), 0.8);
  EXPECT_TRUE(settings.retraining().automatic());
  EXPECT_EQ(settings.retraining().min_new_responses(), 1000);
  EXPECT_EQ(settings.retraining().debounce().seconds(), 30);
}

TEST_F(CourseRpcs, TakenUnknownAndEmptyIdsAreNamed) {
  EXPECT_THAT(StatusOf(&Courses::CreateCourse), FailsWith(StatusCode::kAlreadyExists, "\"maths\""));
  EXPECT_THAT(StatusOf(&Courses::GetCourse, "course_id: 'music'"),
              FailsWith(StatusCode::kNotFound, "\"music\" does not exist"));
  EXPECT_THAT(StatusOf(&Courses::CreateCourse, "course_id: ''"), IsInvalid("course_id is empty"));
}

TEST_F(CourseRpcs, UpdateChangesOnlyWhatItNames) {
  Call(&Courses::UpdateCourse, "settings { mastery_threshold: 0.6 seed: 7 }");
  Call(&Courses::UpdateCourse, "settings { retraining { automatic: false } }");
  Call(&Courses::UpdateCourse, "settings { mastery_threshold: 0.1 } update_mask { paths: 'seed' }");
  const v1::CourseSettings settings = Call(&Courses::GetCourse).course().settings();
  EXPECT_EQ(settings.mastery_threshold(), 0.6);
  EXPECT_FALSE(settings.retraining().automatic());
  EXPECT_EQ(settings.seed(), 0);
}

TEST_F(CourseRpcs, BadSettingsAreNamed) {
  for (const auto& [request, cause] : {
           std::pair("settings { mastery_threshold: nan }", "mastery_threshold"),
           std::pair("settings { mastery_threshold: 1 }", "mastery_threshold"),
           std::pair("settings { seed: -1 }", "seed"),
           std::pair("settings { retraining { min_new_responses: 0 } }", "min_new_responses"),
           std::pair("settings { retraining { debounce { seconds: -1 } } }", "debounce"),
           std::pair("update_mask { paths: 'colour' }", "\"colour\""),
       }) {
    EXPECT_THAT(StatusOf(&Courses::UpdateCourse, request), IsInvalid(cause));
  }
}

TEST_F(CourseRpcs, PagesHoldEachCourseOnceAndTheirTokensFitNoOtherList) {
  for (const std::string id : {"z", "a b", "B"}) {
    Call(&Courses::CreateCourse, "course_id: '" + id + "'");
  }
  std::vector<std::string> ids;
  ForEachPage(&Courses::ListCourses, "", [&](const v1::ListCoursesResponse& page) {
    EXPECT_EQ(page.courses_size(), 2);
    for (const v1::Course& course : page.courses()) ids.push_back(course.course_id());
  });
  EXPECT_THAT(ids, ElementsAre("B", "a b", "maths", "z"));

  const std::string token = Call(&Courses::ListCourses, "page_size: 1").next_page_token();
  EXPECT_THAT(StatusOf(&Training::ListJobs, "page_token: '" + token + "'"),
              IsInvalid("page_token"));
  EXPECT_THAT(StatusOf(&Courses::ListCourses, "page_token: '!'"), IsInvalid("page_token"));
  EXPECT_THAT(StatusOf(&Courses::ListCourses, "page_size: -1"), IsInvalid("page_size"));
}

class CatalogRpcs : public RunningServer {
 protected:
  CatalogRpcs() {
    Call(&Courses::UpdateConceptTree, R"(concepts { concept_id: 'add' parent_id: 'sums' name: '+' }
                                         concepts { concept_id: 'mul' }
                                         concepts { concept_id: 'sums' })");
  }

  // As in "add -mul", where mul is ruled out.
  std::string LabelsOfE1() {
    const v1::Exercise exercise =
        Call(&Exercises::BatchGetExercises, "exercise_ids: 'e1'").exercises(0);
    std::string text;
    for (const v1::ExerciseConcept& given : exercise.concepts()) text += given.concept_id() + " ";
    for (const std::string& id : exercise.ruled_out_concept_ids()) text += "-" + id;
    return text;
  }

  absl::Status UpdateE1(const std::string& change) {
    return StatusOf(&Exercises::UpdateLabels, "updates { exercise_id: 'e1' " + change + " }");
  }
};

TEST_F(CatalogRpcs, BadTreeNamesItsRowAndLeavesTheOldOne) {
  for (const auto& [concepts, cause] : {
           std::pair("concepts { concept_id: 'a' parent_id: 'b' }"
                     "concepts { concept_id: 'b' parent_id: 'a' }",
                     "cycle"),
           std::pair("concepts { concept_id: 'a' } concepts { concept_id: 'a' }", "concepts[1]: "),
           std::pair("concepts { concept_id: 'a' parent_id: 'gone' }", "\"gone\""),
           std::pair("concepts { concept_id: 'a' } concepts {}",
                     "concepts[1]: concept_id is empty"),
           std::pair("", "concepts is empty"),
       }) {
    EXPECT_THAT(StatusOf(&Courses::UpdateConceptTree, concepts), IsInvalid(cause));
  }
  const v1::GetConceptTreeResponse tree = Call(&Courses::GetConceptTree);
  ASSERT_EQ(tree.concepts_size(), 3);
  EXPECT_EQ(tree.concepts(0).parent_id(), "sums");
  EXPECT_EQ(tree.concepts(0).name(), "+");
}

TEST_F(CatalogRpcs, TreeCannotDropALabelledConcept) {
  Must(UpdateE1("labels { concept_ids: 'add' }"));
  EXPECT_THAT(StatusOf(&Courses::UpdateConceptTree, "concepts { concept_id: 'mul' }"),
              FailsWith(StatusCode::kFailedPrecondition, "\"add\" has labels"));
  EXPECT_EQ(LabelsOfE1(), "add ");
}

TEST_F(CatalogRpcs, LabelsAreSetRuledOutAndCleared) {
  Must(UpdateE1("labels { concept_ids: ['mul', 'add'] }"));
  EXPECT_EQ(LabelsOfE1(), "add mul ");
  Must(UpdateE1("ruled_out { concept_ids: 'mul' }"));
  EXPECT_EQ(LabelsOfE1(), "add -mul");
  Must(UpdateE1("labels {}"));
  EXPECT_EQ(LabelsOfE1(), "-mul");
}

TEST_F(CatalogRpcs, BadLabelNamesItsRowAndChangesNothing) {
  EXPECT_THAT(StatusOf(&Exercises::UpdateLabels,
                       R"(updates { exercise_id: 'e1' labels { concept_ids: 'add' } }
                          updates { exercise_id: 'e2' labels { concept_ids: 'div' } })"),
              IsInvalid("updates[1]: labels.concept_ids[0]: concept \"div\" is unknown"));
  google::rpc::Status details;
  google::rpc::BadRequest violations;
  ASSERT_TRUE(details.ParseFromString(last_status.error_details()));
  ASSERT_TRUE(details.details(1).UnpackTo(&violations));
  EXPECT_EQ(violations.field_violations(0).field(), "updates[1].labels.concept_ids[0]");

  EXPECT_THAT(UpdateE1("labels { concept_ids: 'sums' }"), IsInvalid("is a chapter"));
  EXPECT_THAT(UpdateE1("labels { concept_ids: 'add' } ruled_out { concept_ids: 'add' }"),
              IsInvalid("ruled_out names \"add\""));
  EXPECT_THAT(UpdateE1("} updates { exercise_id: 'e1'"), IsInvalid("earlier update"));
  EXPECT_EQ(LabelsOfE1(), "");
}

using ResponseRpcs = RunningServer;

TEST_F(ResponseRpcs, BadRowIsRejectedWithItsCauseAndSinksNoOther) {
  const std::string ids = "student_id: 'ann' exercise_id: 'e1' ";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {ids + "score: nan", "NaN"},
      {ids + "score: inf", "above max_score"},
      {ids + "score: 7", "score 7 is above max_score 1"},
      {ids + "score: 1.0000001", "score 1.0000001 is above max_score 1;"},
      {ids + "score: 0 occurred_at { seconds: 9000000000 }", "is in the future"},
      {ids + "score: 0 occurred_at {}", "never set"},
      {ids + "score: -0.5", "below 0"},
      {ids, "score is missing"},
      {ids + "score: 0 max_score: 0", "max_score 0"},
      {ids + "score: 0 occurred_at { seconds: 9000000000000 }", "occurred_at"},
      {"exercise_id: 'e1' score: 1", "student_id is empty"},
      {"student_id: 'ann' exercise_id: 'a\\0b' score: 1", "NUL"},
      {ids + "score: 1 event_id: '" + std::string(257, 'x') + "'", "the limit is 256"}};
  for (const auto& [row, cause] : rows) {
    const v1::RecordResponsesResponse reply =
        Call(&Responses::RecordResponses,
             absl::StrCat("responses {", row, "} responses {", ids, "score: 7 max_score: 10 }"));
    EXPECT_EQ(reply.results(0).outcome(), Result::OUTCOME_REJECTED);
    EXPECT_THAT(reply.results(0).reason(), HasSubstr(cause));
    EXPECT_EQ(reply.results(1).outcome(), Result::OUTCOME_ACCEPTED);
  }
  EXPECT_EQ(Call(&Courses::GetCourse).course().response_count(), rows.size());
}

TEST_F(ResponseRpcs, BatchPastTheLimitIsRefusedWhole) {
  const std::string row = "responses { student_id: 'ann' exercise_id: 'e1' score: 1 }";
  EXPECT_THAT(StatusOf(&Responses::RecordResponses, Repeated(row, 10'001)),
              IsInvalid("at most 10000"));
  Call(&Responses::RecordResponses, Repeated(row, 10'000));
  EXPECT_EQ(Call(&Courses::GetCourse).course().response_count(), 10'000);
}

TEST_F(ResponseRpcs, ImportAcknowledgesEachBatchOnceItIsStored) {
  grpc::ClientContext context;
  const auto stream = Responses(channel).ImportResponses(&context);
  for (const auto& [score, outcome] :
       {std::pair(1, Result::OUTCOME_ACCEPTED), std::pair(1, Result::OUTCOME_DUPLICATE),
        std::pair(0, Result::OUTCOME_CONFLICTING)}) {
    v1::ImportResponsesResponse reply;
    ASSERT_TRUE(stream->Write(Parse<v1::ImportResponsesRequest>(absl::StrCat(
        "responses { student_id: 'ann' exercise_id: 'e1' event_id: 'a' score: ", score, " }"))));
    ASSERT_TRUE(stream->Read(&reply));
    EXPECT_EQ(reply.results(0).outcome(), outcome);
    EXPECT_EQ(reply.watermark(), 1);
    EXPECT_EQ(RunSql(url, "SELECT string_agg(score::text, ' ') FROM responses"), "1");
  }
  stream->Write(Parse<v1::ImportResponsesRequest>("course_id: 'music'"));
  stream->WritesDone();
  EXPECT_EQ(stream->Finish().error_code(), grpc::StatusCode::NOT_FOUND);
}

}  // namespace
}  // namespace cogd
