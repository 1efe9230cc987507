// What clients expect of any gRPC service.
#include <string>
#include <thread>

#include <absl/time/clock.h>

#include "grpc/health/v1/health.grpc.pb.h"
#include "tests/server/with_a_model.h"

namespace cogd {
namespace {

using Conventions = WithAModel;

TEST_F(Conventions, HealthIsKnownByTheNameOfEachService) {
  constexpr auto kCheck = &grpc::health::v1::Health::Stub::Check;
  for (const char* name : {"Course", "Response", "Import", "Exercise", "Diagnosis", "Exam", "Feed",
                           "Group", "Platform", "Student", "Token", "Training"}) {
    EXPECT_EQ(Call(kCheck, absl::StrCat("service: 'cogd.v1.", name, "Service'")).status(),
              grpc::health::v1::HealthCheckResponse::SERVING);
  }
  EXPECT_EQ(StatusOf(kCheck, "service: 'cogd.v1.Other'").code(), absl::StatusCode::kNotFound);
}

TEST_F(Conventions, ClientThatSendsKeepalivesStaysInAQuietStream) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 1000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  const std::string job = absl::StrCat("job_id: ", Call(&Training::StartTraining).job().job_id());
  grpc::ClientContext context;
  const auto stream =
      Training(grpc::CreateCustomChannel(Address(), grpc::InsecureChannelCredentials(), arguments))
          .WatchJob(&context, Parse<v1::WatchJobRequest>(job));
  v1::WatchJobResponse reply;
  ASSERT_TRUE(stream->Read(&reply));
  // By default gRPC drops a client at its fourth ping.
  const std::jthread canceller([&] {
    absl::SleepFor(absl::Seconds(6));
    Call(&Training::CancelJob, job);
  });
  ASSERT_TRUE(stream->Read(&reply));
  EXPECT_EQ(reply.job().state(), v1::Job::STATE_CANCELLED);
  EXPECT_EQ(ToStatus(stream->Finish()), absl::OkStatus());
}

TEST_F(Conventions, StarInAnUpdateMaskReplacesEveryField) {
  Call(&Courses::UpdateCourse, "settings { mastery_threshold: 0.6 seed: 7 }");
  const v1::CourseSettings settings =
      Call(&Courses::UpdateCourse, "settings { seed: 8 } update_mask { paths: '*' }")
          .course()
          .settings();
  EXPECT_EQ(settings.mastery_threshold(), 0.8);
  EXPECT_EQ(settings.seed(), 8);

  Call(&Exercises::UpdateExercises,
       "updates { exercise_id: 'e0' record { text: 'a' choices: 4 } }");
  Call(&Exercises::UpdateExercises,
       "updates { exercise_id: 'e0' record { choices: 5 } } update_mask { paths: '*' }");
  const v1::ExerciseRecord record =
      Call(&Exercises::BatchGetExercises, "exercise_ids: 'e0' record_view: RECORD_VIEW_FULL")
          .exercises(0)
          .record();
  EXPECT_EQ(record.text(), "");
  EXPECT_EQ(record.choices(), 5);
  EXPECT_THAT(StatusOf(&Courses::UpdateCourse, "update_mask { paths: ['*', 'seed'] }"),
              IsInvalid("\"*\""));
}

TEST_F(Conventions, TimestampWithBadNanosIsRejected) {
  for (const char* nanos : {"-5", "1000000000"}) {
    const v1::ResponseResult result =
        Call(&Responses::RecordResponses,
             absl::StrCat("responses { student_id: 'a' exercise_id: 'e0' score: 1 "
                          "occurred_at { seconds: 1000 nanos: ",
                          nanos, " } }"))
            .results(0);
    EXPECT_EQ(result.outcome(), v1::ResponseResult::OUTCOME_REJECTED);
    EXPECT_THAT(result.reason(), ::testing::HasSubstr(absl::StrCat("has ", nanos, " nanos")));
  }
}

TEST_F(Conventions, TimeThatCannotBeRightIsRejectedWithItsLikelyCause) {
  const int64_t in_two_hours = absl::ToUnixSeconds(absl::Now() + absl::Hours(2)) | 1;
  for (const auto& [seconds, cause] :
       {std::pair(in_two_hours, "give its time zone"), std::pair(3'786'912'000L, "check the clock"),
        std::pair(0L, "never set"), std::pair(-62'135'596'800L, "never set")}) {
    const v1::ResponseResult result =
        Call(&Responses::RecordResponses,
             absl::StrCat("responses { student_id: 'dee' exercise_id: 'e0' score: 0 occurred_at { "
                          "seconds: ",
                          seconds, " } }"))
            .results(0);
    EXPECT_EQ(result.outcome(), v1::ResponseResult::OUTCOME_REJECTED);
    EXPECT_THAT(result.reason(), ::testing::HasSubstr(cause));
  }
  EXPECT_TRUE(ProficiencyOf("dee").unknown_student());
}

}  // namespace
}  // namespace cogd
