// One course's calls, however heavy, must not stall those of another.
#include <deque>
#include <future>
#include <string>
#include <vector>

#include <absl/strings/str_replace.h>

#include "storage/admin/tokens.h"
#include "tests/server/large_course.h"
#include "tests/server/with_a_model.h"
#include "tests/support/eventually.h"
#include "tests/support/held_lock.h"

namespace cogd {
namespace {

using absl::StatusCode;

class Isolation : public WithAModel {
 protected:
  absl::Status Send(const RawRequest& request) {
    grpc::ClientContext context;
    Prepare(context);
    return ToStatus(request.Send(channel, context));
  }

  std::vector<std::future<absl::Status>> SendAtOnce(const RawRequest& request, int count) {
    std::vector<std::future<absl::Status>> calls(count);
    for (auto& call : calls) {
      call = std::async(std::launch::async, [this, request] { return Send(request); });
    }
    return calls;
  }

  void AwaitAdmitted(int count) {
    ASSERT_TRUE(Eventually([&] { return Gauge("cogd_admitted") == count; }));
  }

  // Returns a legal request that computes for far longer than any test waits.
  RawRequest EndlessRequest() {
    LargeCourse{"large", /*concepts=*/4000, /*exercises=*/100, /*answers_per_student=*/1}.Store(
        url);
    auto request = Parse<v1::PredictScoresRequest>("course_id: 'large'");
    std::string answers = "course_id: 'large'";
    // As many pairs as a call may have, each of which needs a posterior of its own.
    for (int row = 0; row < 10'000; ++row) {
      const std::string student = std::to_string(row / 400);
      const int second = 1 + row % 400;
      absl::StrAppend(&answers, " responses { student_id: '", student,
                      "' exercise_id: 'wide' score: ", second % 2,
                      " occurred_at { seconds: ", second, " } }");
      v1::StudentExercisePair& pair = *request.add_pairs();
      pair.set_student_id(student);
      pair.set_exercise_id("e0");
      pair.mutable_occurred_at()->set_seconds(second);
    }
    Call(&Responses::RecordResponses, answers);
    Call(&Diagnoses::Diagnose, "course_id: 'large'");  // Loads the model.
    return {"DiagnosisService/PredictScores", request.SerializeAsString()};
  }
};

TEST_F(Isolation, DeadlineEndsTheComputation) {
  const RawRequest endless = EndlessRequest();
  timeout = std::chrono::seconds(1);
  for (auto& call : SendAtOnce(endless, 16)) {
    EXPECT_EQ(call.get().code(), StatusCode::kDeadlineExceeded);
  }
  AwaitAdmitted(0);
}

TEST_F(Isolation, OtherCoursesGoOnWhileOneComputesAndAStopEndsItsCalls) {
  const RawRequest endless = EndlessRequest();
  ReplaceServer({.max_calls = 20});
  timeout = std::chrono::hours(1);
  std::vector<std::future<absl::Status>> calls = SendAtOnce(endless, 20);
  AwaitAdmitted(20);
  EXPECT_EQ(Send(endless).code(), StatusCode::kResourceExhausted);
  Answer("dee", "e0", 1);
  EXPECT_FALSE(ProficiencyOf("dee").unknown_student());
  server.reset();
  for (auto& call : calls) {
    EXPECT_THAT(call.get().code(),
                ::testing::AnyOf(StatusCode::kUnavailable, StatusCode::kCancelled));
  }
}

TEST_F(Isolation, HeaviestLegalRequestsAreServed) {
  const LargeCourse course{"large", /*concepts=*/100, /*exercises=*/2000,
                           /*answers_per_student=*/20};
  course.Store(url);
  for (const auto& [name, request] : course.HeaviestRequests()) {
    EXPECT_EQ(Send(request), absl::OkStatus()) << name;
  }
  EXPECT_EQ(Send(LongTexts("large")), absl::OkStatus());
}

TEST_F(Isolation, WritersThatWaitForADeletionLeaveThreadsAndConnections) {
  Call(&Courses::CreateCourse, "course_id: 'old'");
  std::string batch = "course_id: 'old'";
  // Batches of this size do not share a commit, so each writer wants a connection.
  batch += Repeated(" responses { student_id: 's' exercise_id: 'e' score: 1 }", 200);
  Call(&Responses::RecordResponses, batch);
  const RawRequest write("ResponseService/RecordResponses",
                         Parse<v1::RecordResponsesRequest>(batch).SerializeAsString());
  ProficiencyOf("ann");  // Loads the model.
  std::vector<std::future<absl::Status>> deletion;
  std::vector<std::future<absl::Status>> writers;
  {
    const HeldLock lock(url, "snapshots");
    deletion = SendAtOnce({"CourseService/DeleteCourse",
                           Parse<v1::DeleteCourseRequest>("course_id: 'old'").SerializeAsString()},
                          1);
    lock.AwaitWaiters(1);
    writers = SendAtOnce(write, 16);
    AwaitAdmitted(17);
    Answer("dee", "e0", 1);
    EXPECT_FALSE(ProficiencyOf("dee").unknown_student());
    // Work in the background may have one more for a moment.
    EXPECT_TRUE(Eventually([&] { return Gauge("cogd_pool_busy_connections") <= 12; }));
  }
  EXPECT_EQ(deletion[0].get(), absl::OkStatus());
  for (auto& writer : writers) EXPECT_EQ(writer.get().code(), StatusCode::kNotFound);
}

TEST_F(Isolation, CourseLeavesAConnectionFreeWhereThereAreMoreThreads) {
  storage::Database pool(url, /*max_connections=*/4);
  const auto list = [&](const std::string& course_id) {
    storage::Database own = pool;
    own.set_course_id(course_id);
    return storage::ListStudents(own, 1, "", 1).status();
  };
  std::vector<std::future<absl::Status>> calls(5);
  const HeldLock lock(url, "responses");
  for (auto& call : std::span(calls).first(4)) call = std::async(std::launch::async, list, "a");
  lock.AwaitWaiters(3);
  EXPECT_TRUE(Eventually([&] { return pool.MeasureUse().waiting == 1; }));
  calls.back() = std::async(std::launch::async, list, "b");
  lock.AwaitWaiters(4);
}

TEST_F(Isolation, StreamsOfOneCourseLeaveRoomForThoseOfAnother) {
  ReplaceServer({.max_calls = 2});
  Call(&Courses::CreateCourse, "course_id: 'music'");
  std::deque<grpc::ClientContext> contexts;
  std::vector<std::unique_ptr<
      grpc::ClientReaderWriter<v1::ImportResponsesRequest, v1::ImportResponsesResponse>>>
      streams;
  const auto is_served = [&](const std::string& text) {
    streams.push_back(Responses(channel).ImportResponses(&contexts.emplace_back()));
    streams.back()->Write(Parse<v1::ImportResponsesRequest>(text));
    v1::ImportResponsesResponse reply;
    return streams.back()->Read(&reply);
  };
  EXPECT_TRUE(is_served(""));
  EXPECT_TRUE(is_served(""));
  ASSERT_FALSE(is_served(""));
  EXPECT_THAT(ToStatus(streams.back()->Finish()),
              FailsWith(StatusCode::kResourceExhausted, "limit of 2 streams"));
  EXPECT_TRUE(is_served("course_id: 'music'"));
}

TEST_F(Isolation, TokenAndRowsAreCheckedBeforeParsing) {
  const std::string secret =
      Must(storage::CreateToken(database, "", {storage::Role::kWrite})).secret;
  ReplaceServer({.requires_tokens = true});
  // Parsing would fail at the first row, with another error.
  auto request = Parse<v1::RecordResponsesRequest>(Repeated("responses {} ", 10'001));
  request.mutable_responses(0)->set_student_id("?");
  const std::string bytes = absl::StrReplaceAll(request.SerializeAsString(), {{"?", "\xFF"}});
  for (const char* method : {"RecordResponses", "ImportResponses"}) {
    const RawRequest too_long(absl::StrCat("ResponseService/", method), bytes);
    token = "";
    EXPECT_THAT(Send(too_long), FailsWith(StatusCode::kUnauthenticated, "token"));
    token = secret;
    EXPECT_THAT(Send(too_long), IsInvalid("responses has 10001 entries; send at most 10000"));
  }
  for (auto& call : SendAtOnce(EmptyRows("maths"), 4)) {
    EXPECT_THAT(call.get(), IsInvalid("responses has 8000000 entries"));
  }
}

TEST_F(Isolation, TokenIsCheckedWithoutWaitingForARequest) {
  ReplaceServer({.requires_tokens = true});
  grpc::ClientContext context;
  Prepare(context);
  EXPECT_EQ(Responses(channel).ImportResponses(&context)->Finish().error_code(),
            grpc::StatusCode::UNAUTHENTICATED);
}

TEST_F(Isolation, InnerListsAreBoundedBeforeParsing) {
  v1::SelectNextExercisesRequest request;
  request.mutable_constraints()->add_enemy_sets();
  EXPECT_THAT(Send({"DiagnosisService/SelectNextExercises",
                    Parse<v1::SelectNextExercisesRequest>("").SerializeAsString() +
                        Repeated(request.SerializeAsString(), 500'000)}),
              IsInvalid("1000001 values"));
}

TEST_F(Isolation, RequestThatIsCutShortOrTooLargeIsRefused) {
  const std::string method = "ResponseService/RecordResponses";
  const std::string whole =
      Parse<v1::RecordResponsesRequest>("responses { score: 1 }").SerializeAsString();
  EXPECT_THAT(Send({method, whole.substr(0, whole.size() - 1)}), IsInvalid("cannot be parsed"));
  for (const std::string& path : {method, std::string("ResponseService/ImportResponses")}) {
    EXPECT_EQ(Send({path, std::string((16 << 20) + 1, 'x')}).code(),
              StatusCode::kResourceExhausted);
  }
}

TEST_F(Isolation, LargeRequestsBeyondTheirMemoryAreRefusedAndSmallOnesAreNot) {
  Call(&Courses::CreateCourse, "course_id: 'texts'");
  const RawRequest large = LongTexts("texts");
  std::vector<std::future<absl::Status>> admitted;
  {
    const HeldLock lock(url, "exercises");
    admitted = SendAtOnce(large, 4);
    AwaitAdmitted(4);
    EXPECT_THAT(Send(large), FailsWith(StatusCode::kResourceExhausted, "64 MB of large requests"));
    EXPECT_EQ(StatusOf(&Courses::GetCourse), absl::OkStatus());
  }
  for (auto& call : admitted) EXPECT_EQ(call.get(), absl::OkStatus());
}

}  // namespace
}  // namespace cogd
