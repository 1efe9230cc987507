// Which model serves.
#include <string>

#include "tests/server/with_a_model.h"

namespace cogd {
namespace {

using absl::StatusCode;

class Models : public WithAModel {
 protected:
  int64_t Serving() {
    return Call(&Diagnoses::BatchGetProficiency, "student_ids: 'ann'").model_version();
  }

  void Damage(int version) {
    RunSql(url, absl::StrCat("UPDATE models SET model_bytes = set_bit(model_bytes, 999, ",
                             "1 - get_bit(model_bytes, 999)) WHERE model_version = ", version));
  }
};

TEST_F(Models, RollBackLastsUntilTheNextModelAndAPinBeyond) {
  Publish();
  Call(&Training::ActivateModel, "model_version: 1");
  EXPECT_EQ(Serving(), 1);
  Publish();
  EXPECT_EQ(Serving(), 3);
  EXPECT_TRUE(Call(&Training::ActivateModel, "model_version: 2 pin: true").model().pinned());
  Publish();
  EXPECT_EQ(Serving(), 2);
  EXPECT_FALSE(Call(&Training::ActivateModel).model().pinned());
  Publish();
  EXPECT_EQ(Serving(), 5);
  EXPECT_THAT(StatusOf(&Training::ActivateModel, "model_version: 9"),
              FailsWith(StatusCode::kNotFound, "model 9"));
}

TEST_F(Models, RejectedModelServesOnlyIfSomebodyOverrulesTheGate) {
  Publish({.rejection = "too poor"});
  const v1::Job job = Call(&Training::GetJob, "job_id: 2").job();
  EXPECT_EQ(job.state(), v1::Job::STATE_REJECTED);
  EXPECT_EQ(job.error(), "too poor");
  EXPECT_EQ(Serving(), 1);
  EXPECT_EQ(Gauge("cogd_course_last_job_failed"), 1);
  EXPECT_EQ(Gauge("cogd_failing_courses"), 1);
  EXPECT_EQ(Call(&Training::ListModels).models_size(), 1);
  EXPECT_EQ(Call(&Training::ListModels, "show_rejected: true").models_size(), 2);
  Call(&Training::ActivateModel, "model_version: 2");
  EXPECT_EQ(Serving(), 2);
}

TEST_F(Models, DamagedBytesAreRefusedAndTheLastGoodModelServes) {
  Publish({.rejection = "too poor"});
  Publish();
  Damage(3);
  EXPECT_EQ(Serving(), 1);
  EXPECT_EQ(Gauge("cogd_damaged_models"), 1);
  const auto is_lost = FailsWith(StatusCode::kDataLoss, "model 3");
  EXPECT_THAT(StatusOf(&Diagnoses::Diagnose, "model_version: 3"), is_lost);
  EXPECT_THAT(StatusOf(&Training::ActivateModel, "model_version: 3"), is_lost);
  Publish();
  EXPECT_EQ(Serving(), 4);
  EXPECT_EQ(Gauge("cogd_damaged_models"), 0);
}

TEST_F(Models, CacheStaysWithinItsBoundAndEveryModelStillAnswers) {
  ReplaceServer();  // The first may have loaded the course before its training.
  Serving();
  const auto one_model = static_cast<int64_t>(Gauge("cogd_model_cache_bytes"));
  ASSERT_GT(one_model, EncodeModel(model).size());
  ReplaceServer({.model_cache_bytes = one_model * 5 / 2});
  for (int i = 0; i < 3; ++i) Publish();
  for (const int version : {1, 2, 3, 4, 1}) {
    EXPECT_EQ(Call(&Diagnoses::Diagnose, absl::StrCat("model_version: ", version)).model_version(),
              version);
  }
  EXPECT_EQ(Gauge("cogd_model_cache_bytes"), 2 * one_model);
}

TEST_F(Models, RetentionAppliesWhenItIsSet) {
  Publish();
  Call(&Courses::UpdateCourse, "settings { retention { models: 1 } }");
  EXPECT_EQ(Call(&Training::ListModels).models_size(), 1);
  EXPECT_EQ(Call(&Diagnoses::ListProficiencySnapshots).snapshots_size(), 3);
  EXPECT_THAT(StatusOf(&Courses::UpdateCourse, "settings { retention { models: -1 } }"),
              IsInvalid("retention.models"));
}

TEST_F(Models, ModelThatATestUsesOutlastsRetention) {
  Call(&Diagnoses::Diagnose, "model_version: 1");
  for (int i = 0; i < 2; ++i) Publish();
  Call(&Courses::UpdateCourse, "settings { retention { models: 1 } }");
  ReplaceServer();
  EXPECT_EQ(Call(&Diagnoses::Diagnose, "model_version: 1").model_version(), 1);
  EXPECT_EQ(Call(&Training::ListModels).models_size(), 2);
}

TEST_F(Models, ClearingTheSettingsDeletesNoModel) {
  EXPECT_EQ(Call(&Courses::GetCourse).course().settings().retention().models(), 5);
  for (int i = 0; i < 6; ++i) Publish();
  Call(&Courses::UpdateCourse, "update_mask { paths: '*' }");
  EXPECT_EQ(Call(&Training::ListModels).models_size(), 7);
}

TEST_F(Models, NewPolicyWaitsForAModelThatIsTrainedUnderIt) {
  Answer("ann", model.exercise_ids.ids().front(), 0);
  const std::string under_all = ProficiencyOf("ann").SerializeAsString();
  Call(&Courses::UpdateCourse, "settings { attempt_policy: ATTEMPT_POLICY_FIRST }");
  EXPECT_EQ(ProficiencyOf("ann").SerializeAsString(), under_all);
  Publish();
  EXPECT_NE(ProficiencyOf("ann").SerializeAsString(), under_all);
  Call(&Training::ActivateModel, "model_version: 1");
  EXPECT_EQ(ProficiencyOf("ann").SerializeAsString(), under_all);
}

TEST_F(Models, GaugesTellHowTheCourseAndTheQueueStand) {
  Publish({.quality = Quality{100, 0.5, 0.625}});
  Answer("ann", "e1", 1);
  Call(&Training::StartTraining);
  RunSql(url, "UPDATE jobs SET created_at = now() - interval '1 hour'");
  EXPECT_EQ(Gauge("cogd_course_responses_since_training"), 1);
  EXPECT_EQ(Gauge("cogd_course_held_out_log_loss"), 0.5);
  EXPECT_EQ(Gauge("cogd_course_held_out_irt_log_loss"), 0.625);
  EXPECT_EQ(Gauge("cogd_jobs"), 1);
  EXPECT_GE(Gauge("cogd_job_longest_wait_seconds"), 3600);
  ReplaceServer({.metrics_courses = 0});
  EXPECT_THROW(Gauge("cogd_course_model_age_seconds"), std::runtime_error);
}

TEST_F(Models, NewTermHasTheCatalogueAndTheModelButNoStudent) {
  Call(&Courses::UpdateCourse, "settings { mastery_threshold: 0.7 seed: 3 }");
  Call(&Courses::UpdatePrerequisites, "prerequisites { concept_id: 'k1' prerequisite_id: 'k0' }");
  Call(&Exercises::UpdateExercises,
       "updates { exercise_id: 'e1' record { text: 'Add 2' choices: 4 } }");
  Call(&Groups::UpdateGroup, "group_id: '7b' added_student_ids: 'ann'");
  Publish();
  const std::string next = "course_id: 'next' ";
  const v1::Course course =
      Call(&Courses::CreateCourse, next + "source_course_id: 'maths' settings { seed: 4 }")
          .course();
  EXPECT_EQ(std::tuple(course.settings().mastery_threshold(), course.settings().seed(),
                       course.response_count()),
            std::tuple(0.7, 4, 0));
  const v1::Model taken = Call(&Training::GetModel, next).model();
  EXPECT_EQ(std::tuple(taken.model_version(), taken.job_id(), taken.source_course_id()),
            std::tuple(1, 0, "maths"));
  EXPECT_EQ(Call(&Diagnoses::ListProficiency, next).students_size(), 0);
  EXPECT_EQ(Call(&Diagnoses::ListProficiencySnapshots, next).snapshots_size(), 0);
  EXPECT_EQ(Call(&Groups::ListGroups, next).groups_size(), 0);
  const auto content_of = [&](const std::string& which) {
    return Call(&Diagnoses::Diagnose, which + "answers { exercise_id: 'e1' score: 1 }")
               .student()
               .DebugString() +
           Call(&Exercises::BatchGetExercises,
                which + "exercise_ids: 'e1' record_view: RECORD_VIEW_FULL")
               .exercises(0)
               .DebugString();
  };
  const std::string of_source = content_of("");
  Call(&Courses::DeleteCourse);
  EXPECT_EQ(content_of(next), of_source);

  Call(&Responses::RecordResponses,
       next + "responses { student_id: 'di' exercise_id: 'e1' score: 1 }");
  Call(&Responses::EraseStudent, next + "student_id: 'di'");
  EXPECT_EQ(content_of(next), of_source);
}

TEST_F(Models, NewTermNeedsASoundSource) {
  const auto create_from = [&](const std::string& source) {
    return StatusOf(&Courses::CreateCourse, "course_id: 'next' source_course_id: '" + source + "'");
  };
  EXPECT_THAT(create_from("none"), FailsWith(StatusCode::kNotFound, "none"));
  Call(&Responses::EraseStudent, "student_id: 'ann'");
  EXPECT_THAT(create_from("maths"),
              FailsWith(StatusCode::kFailedPrecondition, "train that course first"));
  Publish();
  Damage(2);
  EXPECT_THAT(create_from("maths"), FailsWith(StatusCode::kDataLoss, "model 2"));
  EXPECT_EQ(Call(&Courses::ListCourses).courses_size(), 1);
}

}  // namespace
}  // namespace cogd
