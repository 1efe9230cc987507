// Prerequisites, groups and reasons, through the API.

#include <string>
#include <vector>

#include "tests/server/with_a_model.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;

class Teaching : public WithAModel {
 protected:
  static std::string Needs(const std::string& later, const std::string& earlier) {
    return "prerequisites { concept_id: '" + later + "' prerequisite_id: '" + earlier + "' }";
  }

  std::vector<std::string> Prerequisites(const std::string& request = "") {
    std::vector<std::string> listed;
    ForEachPage(&Courses::ListPrerequisites, request, [&](const auto& page) {
      for (const v1::PrerequisiteCheck& each : page.checks()) {
        listed.push_back(each.prerequisite().concept_id() + "<" +
                         each.prerequisite().prerequisite_id());
      }
    });
    return listed;
  }

  std::vector<std::string> Members(const std::string& group_id) {
    const auto reply = Call(&Groups::GetGroup, "group_id: '" + group_id + "'");
    return {reply.student_ids().begin(), reply.student_ids().end()};
  }
};

TEST_F(Teaching, PrerequisitesApplyAtOnceAndACycleChangesNothing) {
  const std::string chain = Needs("k2", "k1") + Needs("k1", "k0") + Needs("k3", "k0");
  const int64_t watermark = Call(&Courses::UpdatePrerequisites, chain).watermark();
  EXPECT_EQ(Call(&Courses::UpdatePrerequisites, chain + chain).watermark(), watermark);
  EXPECT_THAT(StatusOf(&Courses::UpdatePrerequisites, chain + Needs("k0", "k2")),
              IsInvalid(R"(prerequisites[3]: the prerequisites form a cycle: "k0" needs "k2")"));
  EXPECT_THAT(StatusOf(&Courses::UpdatePrerequisites, Needs("k0", "")),
              IsInvalid("prerequisite_id"));
  EXPECT_THAT(Prerequisites(), ElementsAre("k1<k0", "k2<k1", "k3<k0"));

  const v1::ConceptProficiency blocked = Call(&Diagnoses::Diagnose).student().concepts(kK0 + 2);
  EXPECT_EQ(blocked.state(), v1::CONCEPT_STATE_BLOCKED);
  EXPECT_THAT(blocked.blocking_concept_ids(), ElementsAre("k1"));
  const v1::SelectedExercise pick =
      Call(&Diagnoses::SelectNextExercises, "goal: GOAL_LEARN concept_ids: 'k2'").exercises(0);
  EXPECT_EQ(pick.reason(), v1::SelectedExercise::REASON_READY);
  EXPECT_EQ(pick.reason_concept_id(), "k0");
  EXPECT_THAT(pick.explanation(), ::testing::HasSubstr("is ready for"));
  EXPECT_THAT(StatusOf(&Diagnoses::SelectNextExercises,
                       "goal: GOAL_LEARN stopping { max_interval_width: 0.3 }"),
              IsInvalid("does not apply"));

  model.record.prerequisites[{"k2", "k1"}] = {PrerequisiteEvidence::Verdict::kReversed, 50};
  model.record.prerequisites[{"k1", "k0"}] = {PrerequisiteEvidence::Verdict::kSupported, 50};
  Publish();
  EXPECT_THAT(Prerequisites("contradicted_only: true"), ElementsAre("k2<k1"));
  EXPECT_EQ(Call(&Courses::ListPrerequisites).checks(1).verdict(),
            v1::PrerequisiteCheck::VERDICT_REVERSED);
}

TEST_F(Teaching, NewTreeKeepsThePrerequisitesThatStillFit) {
  std::string leaves;
  for (int leaf = 0; leaf < 6; ++leaf)
    absl::StrAppend(&leaves, "concepts { concept_id: 'k", leaf, "' }");
  const std::string a_and_b = "concepts { concept_id: 'a' } concepts { concept_id: 'b' ";
  Call(&Courses::UpdateConceptTree, leaves + a_and_b + "}");
  Call(&Courses::UpdatePrerequisites, Needs("k1", "k0") + Needs("b", "a"));
  EXPECT_THAT(StatusOf(&Courses::UpdateConceptTree, leaves + a_and_b + "parent_id: 'a' }"),
              FailsWith(absl::StatusCode::kFailedPrecondition, "cycle"));
  Call(&Courses::UpdateConceptTree, leaves);
  Call(&Courses::UpdateConceptTree, leaves + a_and_b + "}");
  EXPECT_THAT(Prerequisites(), ElementsAre("k1<k0"));
}

TEST_F(Teaching, StopSaysWhatWasMasteredAndWhatWasNot) {
  std::string answers;
  for (int i = 0; i < 30; i += 6)
    absl::StrAppend(&answers, "answers { exercise_id: 'e", i, "' score: 0 }");
  const auto reply = Call(&Diagnoses::SelectNextExercises,
                          answers + "concept_ids: 'k0' stopping { mastery_confidence: 0.9 }");
  EXPECT_EQ(reply.stop_reason(), v1::STOP_REASON_MASTERY);
  EXPECT_EQ(reply.outcomes(0).concept_id(), "k0");
  EXPECT_EQ(reply.outcomes(0).mastery(), v1::ConceptOutcome::MASTERY_NOT_MASTERED);
}

TEST_F(Teaching, ReasonIsWhatVoidingTheAnswerWouldUndo) {
  Answer("ann", "e6", 1);
  for (const char* exercise : {"e1", "e6", "e12"}) {
    Call(&Responses::RecordResponses,
         absl::StrCat("responses { student_id: 'ann' exercise_id: '", exercise, "' event_id: '",
                      exercise, "' score: 0 }"));
  }
  const auto reply =
      Call(&Diagnoses::ExplainProficiency, "student_id: 'ann' concept_id: 'k0' count: 5");
  EXPECT_EQ(reply.answer_count(), 5);
  ASSERT_EQ(reply.answers_size(), 5);
  EXPECT_EQ(reply.proficiency().proficiency(), ProficiencyOf("ann").concepts(kK0).proficiency());
  const auto repeat = std::ranges::find_if(reply.answers(), [](const v1::AnswerEffect& each) {
    return each.exercise_id() == "e6" && each.score() == 0;
  });
  EXPECT_EQ(reply.answers(0).concept_id(), "k0");
  EXPECT_EQ(reply.answers(4).concept_id(), "k1");
  ASSERT_NE(repeat, reply.answers().end());
  Call(&Responses::VoidResponses, "event_ids: 'e6'");
  EXPECT_NEAR(reply.proficiency().proficiency() - repeat->effect(),
              ProficiencyOf("ann").concepts(kK0).proficiency(), 1e-9);
  EXPECT_EQ(Call(&Diagnoses::ExplainProficiency, "student_id: 'x' concept_id: 'c0'").answers_size(),
            0);
  EXPECT_THAT(StatusOf(&Diagnoses::ExplainProficiency, "student_id: 'ann' concept_id: 'zz'"),
              IsInvalid("zz"));
}

TEST_F(Teaching, GroupsAreEditedListedAndLeftByErasedStudents) {
  Call(&Groups::UpdateGroup,
       "group_id: '7b' name: 'Class 7b' students { student_ids: ['cy', 'ann', 'cy'] }");
  Call(&Groups::UpdateGroup, "group_id: '7a' added_student_ids: ['ann', 'bob']");
  Call(&Groups::UpdateGroup, "group_id: 'none'");
  const v1::Group group =
      Call(&Groups::UpdateGroup,
           "group_id: '7b' added_student_ids: ['new', 'zed'] removed_student_ids: 'cy'")
          .group();
  EXPECT_EQ(group.name(), "Class 7b");
  EXPECT_EQ(group.student_count(), 3);
  EXPECT_EQ(Call(&Groups::ListGroups, "student_id: 'ann'").groups_size(), 2);
  std::vector<std::string> listed;
  ForEachPage(&Diagnoses::ListProficiency, "group_id: '7b'", [&](const auto& page) {
    for (const auto& each : page.students()) listed.push_back(each.student_id());
  });
  EXPECT_THAT(listed, ElementsAre("ann", "new", "zed"));

  Call(&Responses::EraseStudent, "student_id: 'ann'");
  Call(&Responses::EraseStudent, "student_id: 'new'");
  EXPECT_THAT(Members("7a"), ElementsAre("bob"));
  EXPECT_THAT(Members("7b"), ElementsAre("zed"));
  Call(&Groups::DeleteGroup, "group_id: '7a'");
  EXPECT_THAT(StatusOf(&Groups::GetGroupSummary, "group_id: '7a'"),
              FailsWith(absl::StatusCode::kNotFound, "7a"));
  EXPECT_FALSE(ProficiencyOf("bob").unknown_student());
  EXPECT_EQ(Call(&Groups::GetGroupSummary, "group_id: 'none'").concepts_size(), 8);
}

TEST_F(Teaching, GroupPastItsLimitIsRefusedWhole) {
  std::string ids;
  for (int student = 0; student < 10'000; ++student)
    absl::StrAppend(&ids, "student_ids: '", student, "' ");
  Call(&Groups::UpdateGroup, "group_id: 'all' students { " + ids + "}");
  EXPECT_THAT(StatusOf(&Groups::UpdateGroup, "group_id: 'all' name: 'x' added_student_ids: 'ann'"),
              IsInvalid("would have 10001 students"));
  EXPECT_EQ(Call(&Groups::ListGroups).groups(0).name(), "");
  EXPECT_EQ(Members("all").size(), 10'000);
}

TEST_F(Teaching, CourseDoesNotLagItselfBetweenTrainings) {
  const auto fail = [&](int first, int count) {
    std::string responses;
    std::string ids;
    for (int student = first; student < first + count; ++student) {
      absl::StrAppend(&ids, "added_student_ids: '", student, "' ");
      absl::StrAppend(&responses, "responses { student_id: '", student,
                      "' exercise_id: 'e0' score: ", student % 5 == 0 ? 1 : 0, " } ");
    }
    Call(&Responses::RecordResponses, responses);
    Call(&Groups::UpdateGroup, "group_id: 'all' added_student_ids: ['ann', 'bob', 'cy'] " + ids);
    return Call(&Groups::GetGroupSummary, "group_id: 'all'").concepts(kK0);
  };
  for (const char* student : {"ann", "bob", "cy"}) Answer(student, "e6", 0);
  const v1::GroupConcept few = fail(0, 40);
  EXPECT_NEAR(few.course_proficiency(), few.proficiency(), 1e-6);
  const v1::GroupConcept sampled = fail(40, 1500);
  EXPECT_NEAR(sampled.course_proficiency(), sampled.proficiency(), 0.01);
  EXPECT_FALSE(sampled.lags());
}

}  // namespace
}  // namespace cogd
