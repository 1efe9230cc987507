// Calls that could lose somebody's work, count an answer wrongly, or ask for too much.
#include <algorithm>
#include <string>
#include <vector>

#include "cogd/v1/import.grpc.pb.h"
#include "tests/server/with_a_model.h"

namespace cogd {
namespace {

using absl::StatusCode;
using SafeDefaults = WithAModel;

TEST_F(SafeDefaults, LabelWriteThatExpectsOtherLabelsChangesNothing) {
  Label("new", "k0");
  const auto replace = [&](const std::string& expected) {
    return StatusOf(&Exercises::UpdateLabels,
                    "updates { exercise_id: 'other' labels { concept_ids: 'k1' } } updates { "
                    "exercise_id: 'new' labels { concept_ids: 'k1' } " +
                        expected + " }");
  };
  EXPECT_THAT(replace("expected_labels {}"), FailsWith(StatusCode::kAborted, "now [k0]"));
  EXPECT_THAT(replace("expected_ruled_out { concept_ids: 'k2' }"),
              FailsWith(StatusCode::kAborted, "updates[1]: expected_ruled_out"));
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM labels WHERE exercise_id = 'other'"), "0");
  Must(replace("expected_labels { concept_ids: 'k0' } expected_ruled_out {}"));
  EXPECT_EQ(Describe("new").concepts(0).concept_id(), "k1");
}

TEST_F(SafeDefaults, EventIdTellsASentAnswerFromAStoredOne) {
  const std::string answer = "exercise_id: '" + model.exercise_ids.ids().front() + "' score: 1 ";
  Call(&Responses::RecordResponses, "responses { student_id: 'di' event_id: 'a' " + answer + "}");
  const auto count = [&](const std::vector<std::string>& event_ids) {
    std::string request = "student_id: 'di' ";
    for (const std::string& id : event_ids)
      absl::StrAppend(&request, "answers { event_id: '", id, "' ", answer, "}");
    const v1::StudentProficiency student = Call(&Diagnoses::Diagnose, request).student();
    return std::ranges::max(student.concepts(), {}, &v1::ConceptProficiency::answers).answers();
  };
  EXPECT_EQ(count({"a"}), 1);
  EXPECT_EQ(count({"b"}), 2);
  EXPECT_EQ(count({"a", "b", "b", "c"}), 3);
}

TEST_F(SafeDefaults, BatchMayNameConceptsAndRepeatStudents) {
  const auto reply = Call(&Diagnoses::BatchGetProficiency,
                          "student_ids: ['ann', 'nobody', 'ann'] concept_ids: ['k1', 'k0']");
  ASSERT_EQ(reply.students_size(), 3);
  EXPECT_TRUE(reply.students(1).unknown_student());
  ASSERT_EQ(reply.students(2).concepts_size(), 2);
  EXPECT_EQ(reply.students(2).concepts(1).SerializeAsString(),
            ProficiencyOf("ann").concepts(kK0).SerializeAsString());
}

TEST_F(SafeDefaults, RecordsOfOneReplyAreBounded) {
  RunSql(url, R"sql(
      INSERT INTO exercises
      SELECT course_key, 'long-' || number, false, 0, NULL, repeat('x', 32768), ''
      FROM courses, generate_series(1000, 1599) AS number;
      UPDATE courses SET catalog_revision = catalog_revision + 1)sql");
  EXPECT_THAT(
      StatusOf(&Exercises::BatchGetExercises,
               "record_view: RECORD_VIEW_FULL " + Repeated("exercise_ids: 'long-1000' ", 1000)),
      IsInvalid("more than 16 MB together; ask for the first 512"));
  const std::string list = "record_view: RECORD_VIEW_BASIC page_size: 1000 ";
  const auto first = Call(&Exercises::ListExercises, list);
  const auto second =
      Call(&Exercises::ListExercises, list + "page_token: '" + first.next_page_token() + "'");
  EXPECT_LT(first.ByteSizeLong(), 17 << 20);
  EXPECT_EQ(first.exercises_size() + second.exercises_size(), 600 + model.exercises.size());
}

TEST_F(SafeDefaults, CourseWhoseConceptsWereUndoneSaysSo) {
  using Imports = v1::ImportService::Stub;
  Call(&Courses::DeleteCourse);
  Call(&Courses::CreateCourse);
  Call(&Imports::CreateImport);
  Must(storage::ReplaceTree(database, "maths", model.tree, {}, 1));
  Answer("ann", "e1", 1);
  Publish();
  Call(&Diagnoses::SelectNextExercises);
  Call(&Imports::UndoImport, "import_id: 1");
  EXPECT_THAT(StatusOf(&Diagnoses::SelectNextExercises),
              FailsWith(StatusCode::kFailedPrecondition, "has no concepts"));
}

}  // namespace
}  // namespace cogd
