// More calls than a server can take, and a Postgres that is slow or gone.
#include <csignal>
#include <future>
#include <string>
#include <vector>

#include <absl/cleanup/cleanup.h>

#include "tests/server/with_a_model.h"
#include "tests/support/eventually.h"
#include "tests/support/held_lock.h"
#include "tests/support/own_postgres.h"

namespace cogd {
namespace {

using absl::StatusCode;
using std::chrono_literals::operator""ms;

constexpr const char* kOneAnswer = "responses { student_id: 'dee' exercise_id: 'e0' score: 1 }";

class Overload : public WithAModel {
 protected:
  std::future<absl::Status> StartListing() {
    return std::async(std::launch::async,
                      [this] { return Caller{channel}.StatusOf(&Responses::ListResponses); });
  }
};

TEST_F(Overload, CallsBeyondTheLimitAreRefusedWhileTheOthersWait) {
  ReplaceServer({.max_calls = 3, .max_connections = 2});
  std::vector<std::future<absl::Status>> admitted(3);
  {
    const HeldLock lock(url, "responses");
    for (auto& call : admitted) call = StartListing();
    ASSERT_TRUE(Eventually([&] { return Gauge("cogd_pool_waiting_calls") == 1; }));
    const auto is_refused = FailsWith(StatusCode::kResourceExhausted, "limit of 3 calls");
    EXPECT_THAT(StatusOf(&Courses::GetCourse), is_refused);
    EXPECT_THAT(StatusOf(&Diagnoses::Diagnose, "student_id: 'ann'"), is_refused);
  }
  for (auto& call : admitted) EXPECT_EQ(call.get(), absl::OkStatus());
  EXPECT_EQ(StatusOf(&Courses::GetCourse), absl::OkStatus());
}

TEST_F(Overload, DeadlineEndsTheStatementInPostgres) {
  const HeldLock lock(url, "responses");
  timeout = 300ms;
  EXPECT_EQ(StatusOf(&Responses::RecordResponses, kOneAnswer).code(),
            StatusCode::kDeadlineExceeded);
  lock.AwaitWaiters(0);
  EXPECT_TRUE(Eventually([&] { return Gauge("cogd_admitted") == 0; }));
}

TEST_F(Overload, CancellationEndsTheStatementInPostgres) {
  const HeldLock lock(url, "responses");
  grpc::ClientContext context;
  const auto stream = Responses(channel).ImportResponses(&context);
  stream->Write(Parse<v1::ImportResponsesRequest>(kOneAnswer));
  lock.AwaitWaiters(1);
  context.TryCancel();
  EXPECT_EQ(stream->Finish().error_code(), grpc::StatusCode::CANCELLED);
  lock.AwaitWaiters(0);
}

TEST_F(Overload, OldConnectionIsClosedWithoutHarmToItsCall) {
  ReplaceServer({.max_connection_age = absl::Milliseconds(500)});
  std::future<absl::Status> running;
  {
    const HeldLock lock(url, "responses");
    running = StartListing();
    lock.AwaitWaiters(1);
    EXPECT_TRUE(Eventually([&] { return channel->GetState(false) == GRPC_CHANNEL_IDLE; }));
  }
  EXPECT_EQ(running.get(), absl::OkStatus());
}

class Outage : public WithAModel {
 protected:
  explicit Outage(std::unique_ptr<OwnPostgres> own = std::make_unique<OwnPostgres>())
      : WithAModel(own->url()), postgres(std::move(own)) {}

  void ExpectOnlyLoadedModelsToAnswer() {
    const auto is_unavailable = FailsWith(StatusCode::kUnavailable, "database");
    EXPECT_THAT(StatusOf(&Responses::RecordResponses, kOneAnswer), is_unavailable);
    EXPECT_THAT(StatusOf(&Diagnoses::Diagnose, "student_id: 'ann'"), is_unavailable);
    EXPECT_EQ(Gauge("cogd_database_up"), 0);
    EXPECT_EQ(Diagnose(), before);
    EXPECT_EQ(Call(&Diagnoses::SelectNextExercises).exercises_size(), 1);
  }

  void ExpectRecovery() {
    EXPECT_TRUE(Eventually([&] { return StatusOf(&Responses::RecordResponses, kOneAnswer).ok(); }));
    EXPECT_TRUE(Eventually([&] { return Gauge("cogd_database_up") == 1; }));
  }

  std::string Diagnose() {
    return Call(&Diagnoses::Diagnose, "answers { exercise_id: 'e1' score: 1 }").SerializeAsString();
  }

  std::unique_ptr<OwnPostgres> postgres;
  std::string before = Diagnose();
};

TEST_F(Outage, PostgresThatRefusesConnections) {
  const std::string other = url + " dbname=template1";
  RunSql(other, "ALTER DATABASE postgres ALLOW_CONNECTIONS false");
  RunSql(other, R"sql(SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
                     WHERE datname = 'postgres')sql");
  absl::SleepFor(absl::Milliseconds(200));  // Waits until the cached row of the course has expired.
  ExpectOnlyLoadedModelsToAnswer();
  RunSql(other, "ALTER DATABASE postgres ALLOW_CONNECTIONS true");
  ExpectRecovery();
}

TEST_F(Outage, PostgresThatFallsSilent) {
  {
    postgres->SignalAll(SIGSTOP);
    const absl::Cleanup wake = [&] { postgres->SignalAll(SIGCONT); };
    ExpectOnlyLoadedModelsToAnswer();
  }
  ExpectRecovery();
}

}  // namespace
}  // namespace cogd
