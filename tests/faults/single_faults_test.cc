// One fault at a chosen step.
#include <csignal>
#include <future>
#include <string>

#include "tests/faults/cluster.h"
#include "tests/support/eventually.h"
#include "tests/support/held_lock.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;

TEST_F(Cluster, AnswerAcknowledgedByOneServerShowsInTheNextReadFromTheOther) {
  Through(0).Call(&Training::StartTraining);
  StartWorker(0);
  workers[0]->AwaitLog("job succeeded");
  for (int i = 0; i < 200; ++i) {
    const std::string student = absl::StrCat("new ", i);
    Caller reader = Through(i % 2);
    const auto read = [&] {
      return reader.Call(&Diagnoses::BatchGetProficiency, "student_ids: '" + student + "'");
    };
    const auto before = read();
    Through(1 - i % 2).Answer(student, "0", 1);
    const auto after = read();
    ASSERT_EQ(after.watermark(), before.watermark() + 1);
    ASSERT_NE(after.students(0).concepts(0).proficiency(),
              before.students(0).concepts(0).proficiency());
  }
}

TEST_F(Cluster, WorkerPausedPastItsLeaseCannotPublish) {
  Through(0).ProlongTraining();
  Through(0).Call(&Training::StartTraining);
  StartWorker(0);
  ASSERT_TRUE(Eventually([&] { return FindTrainer(workers[0]->id()) != 0; }));
  workers[0]->Signal(SIGSTOP);
  StartWorker(1);
  workers[1]->AwaitLog("job succeeded");
  workers[0]->Signal(SIGCONT);
  ASSERT_TRUE(Eventually([&] {
    return ::testing::Value(workers[0]->Log(), ::testing::ContainsRegex("job (was|succ|fail)"));
  }));
  EXPECT_THAT(workers[0]->Log(), HasSubstr("job was interrupted"));
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM models"), "1");
  EXPECT_EQ(CountHalfPublished(), "0");
}

TEST_F(Cluster, WorkerKilledWhilePublishingLeavesNothingAndAnotherFinishes) {
  Through(0).Call(&Training::StartTraining);
  {
    const HeldLock lock(url, "snapshots");
    StartWorker(0);
    lock.AwaitWaiters(1);
    workers[0]->Signal(SIGKILL);
    lock.AwaitWaiters(0);
  }
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM models"), "0");
  StartWorker(1);
  workers[1]->AwaitLog("job succeeded");
  EXPECT_EQ(CountHalfPublished(), "0");
}

TEST_F(Cluster, KilledTrainerIsTriedAgain) {
  Through(0).ProlongTraining();
  Through(0).Call(&Training::StartTraining);
  StartWorker(0);
  pid_t trainer = 0;
  ASSERT_TRUE(Eventually([&] { return (trainer = FindTrainer(workers[0]->id())) != 0; }));
  kill(trainer, SIGKILL);
  EXPECT_THAT(workers[0]->AwaitLog("job was interrupted"), HasSubstr("killed by signal 9"));
  workers[0]->AwaitLog("job succeeded");
  EXPECT_EQ(Through(0).Call(&Training::GetJob, "job_id: 1").job().attempts(), 2);
}

TEST_F(Cluster, SigtermLetsRunningCallsEnd) {
  std::future<void> running;
  {
    const HeldLock lock(url, "responses");
    running = std::async(std::launch::async, [&] { Through(0).Answer("late", "0", 1); });
    lock.AwaitWaiters(1);
    servers[0]->Signal(SIGTERM);
    EXPECT_TRUE(Eventually(
        [&] { return absl::IsUnavailable(Through(0).StatusOf(&Courses::GetConceptTree)); }));
  }
  EXPECT_NO_THROW(running.get());
  EXPECT_EQ(servers[0]->Wait().code, 0);
  EXPECT_EQ(Through(1).Call(&Courses::GetCourse).course().response_count(), 21);
}

}  // namespace
}  // namespace cogd
