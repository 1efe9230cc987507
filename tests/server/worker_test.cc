#include "server/worker/worker.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <optional>
#include <string>

#include <absl/strings/escaping.h>

#include "launcher/source_places.h"
#include "tests/server/running_server.h"
#include "tests/support/eventually.h"
#include "tests/support/held_lock.h"
#include "tests/support/process.h"

namespace cogd {
namespace {

using absl::StatusCode;
using ::testing::AnyOf;
using ::testing::HasSubstr;
using ::testing::Not;

using EmptyCourse = RunningServer;

TEST_F(EmptyCourse, NothingToTrainOnIsNamed) {
  EXPECT_THAT(StatusOf(&Training::StartTraining),
              FailsWith(StatusCode::kFailedPrecondition, "has no responses"));
  Answer("ann", "e1", 1);
  EXPECT_THAT(StatusOf(&Training::StartTraining),
              FailsWith(StatusCode::kFailedPrecondition, "has no concepts"));
  EXPECT_THAT(StatusOf(&Training::GetJob, "job_id: 1"), FailsWith(StatusCode::kNotFound, "job 1"));
}

class Workers : public RunningServer {
 protected:
  Workers() {
    Call(&Courses::UpdateCourse, "settings { retraining { automatic: false } }");
    Call(&Courses::UpdateConceptTree, "concepts { concept_id: 'a' } concepts { concept_id: 'b' }");
    for (int i = 0; i < 20; ++i) Answer(std::to_string(i / 4), std::to_string(i % 4), i % 3 / 2.0);
  }

  v1::Job FirstJob() { return Call(&Training::GetJob, "job_id: 1").job(); }

  // Until the lock is released, a job of "maths" stops as it publishes, and others do not.
  HeldLock HoldPublication() {
    RunSql(url, R"sql(
        CREATE TABLE gate ();
        CREATE FUNCTION pass_gate() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN LOCK gate; RETURN NEW; END';
        CREATE TRIGGER pass_gate BEFORE INSERT ON models
        FOR EACH ROW WHEN (NEW.course_key = 1) EXECUTE FUNCTION pass_gate())sql");
    return {url, "gate"};
  }

  v1::Job WatchFirstJob() {
    grpc::ClientContext context;
    const auto stream =
        Training(channel).WatchJob(&context, Parse<v1::WatchJobRequest>("job_id: 1"));
    v1::Job job;
    for (v1::WatchJobResponse reply; stream->Read(&reply);) job = reply.job();
    EXPECT_TRUE(stream->Finish().ok());
    return job;
  }
};

TEST_F(Workers, JobPublishesAModelWhoseSnapshotIsTheLiveDiagnosis) {
  EXPECT_EQ(Call(&Training::StartTraining).job().state(), v1::Job::STATE_WAITING);
  const Worker worker(url, {}, metrics);
  const v1::Job job = WatchFirstJob();
  ASSERT_EQ(job.state(), v1::Job::STATE_SUCCEEDED) << job.error();
  EXPECT_EQ(job.progress(), 1);

  const v1::Model model = Call(&Training::GetModel).model();
  EXPECT_EQ(model.model_version(), job.model_version());
  EXPECT_EQ(model.watermark(), Call(&Courses::GetCourse).course().watermark());
  EXPECT_EQ(std::tuple(model.student_count(), model.exercise_count(), model.answer_count()),
            std::tuple(5, 4, 20));
  EXPECT_EQ(model.held_out().answer_count(), 20);

  const auto live = Call(&Diagnoses::ListProficiency);
  const auto stored = Call(&Diagnoses::ListProficiencySnapshots);
  ASSERT_EQ(stored.snapshots_size(), 5);
  for (int student = 0; student < 5; ++student) {
    EXPECT_NEAR(stored.snapshots(student).concepts(1).proficiency(),
                live.students(student).concepts(1).proficiency(), 1e-6);
  }
}

TEST_F(Workers, RetrainingStartsByItselfAfterALabel) {
  Call(&Courses::UpdateCourse, "settings { retraining { automatic: true debounce {} } }");
  const Worker worker(url, {}, metrics);
  const auto active = [&] { return Call(&Courses::GetCourse).course().active_model_version(); };
  ASSERT_TRUE(Eventually([&] { return active() == 1; }));
  EXPECT_TRUE(FirstJob().automatic());
  Call(&Exercises::UpdateLabels, "updates { exercise_id: '0' labels { concept_ids: 'a' } }");
  ASSERT_TRUE(Eventually([&] { return active() == 2; }));
  EXPECT_EQ(Call(&Training::GetModel).model().labelled_exercise_count(), 1);
}

TEST_F(Workers, KeptReadingsStayWithinTheirBoundAndEndWithAnErasure) {
  storage::Database database(url);
  const storage::TrainingData read = Must(storage::ReadTrainingData(database, "maths"));
  storage::TrainingData other = read;
  other.course.id = "deleted";
  ++other.course.key;
  KeptReadings for_one(3000);
  for_one.Keep(read);
  for_one.Keep(other);
  EXPECT_FALSE(for_one.Take(read.course.key));
  EXPECT_TRUE(for_one.Take(other.course.key));

  KeptReadings readings(1 << 20);
  readings.Keep(read);
  readings.Keep(other);
  Answer("new", "1", 1);
  Must(readings.DropOutdated(database));
  EXPECT_FALSE(readings.Take(other.course.key));
  EXPECT_TRUE(readings.Take(read.course.key));

  readings.Keep(read);
  Call(&Responses::EraseStudent, "student_id: '0'");
  Must(readings.DropOutdated(database));
  EXPECT_FALSE(readings.Take(read.course.key));
}

TEST_F(Workers, TrainersErrorFailsTheJobWithItsCause) {
  Call(&Training::StartTraining);
  const Worker worker(url, {.device = "abacus"}, metrics);
  const v1::Job job = WatchFirstJob();
  EXPECT_EQ(job.state(), v1::Job::STATE_FAILED);
  EXPECT_THAT(job.error(), HasSubstr("--device"));
  EXPECT_EQ(Call(&Training::ListModels).models_size(), 0);
}

TEST_F(Workers, JobPastALimitFailsAndNamesTheFlag) {
  Call(&Training::StartTraining);
  {
    const Worker worker(url, {.memory_limit = 1 << 20}, metrics);
    EXPECT_THAT(WatchFirstJob().error(), HasSubstr("--job-memory-mb"));
  }
  RunSql(url, "UPDATE jobs SET state = 'waiting', ended_at = NULL");
  const Worker worker(url, {.time_limit = absl::Milliseconds(1)}, metrics);
  EXPECT_THAT(WatchFirstJob().error(), HasSubstr("--job-time-limit"));
  EXPECT_EQ(FirstJob().state(), v1::Job::STATE_FAILED);
}

TEST_F(Workers, CancelledJobLetsGoAndPublishesNothing) {
  Call(&Training::StartTraining);
  const HeldLock lock(url, "snapshots");
  const Worker worker(url, {}, metrics);
  lock.AwaitWaiters(1);
  Call(&Training::CancelJob, "job_id: 1");
  lock.AwaitWaiters(0);
  EXPECT_EQ(WatchFirstJob().state(), v1::Job::STATE_CANCELLED);
  EXPECT_EQ(Call(&Training::ListModels).models_size(), 0);
}

TEST_F(Workers, StudentErasedDuringAJobIsNowhereInADump) {
  const auto dump = [&] { return OutputOf({"pg_dump", url}); };
  const std::string id = "erased-child";
  Answer(id, "0", 1);
  const Worker worker(url, {}, metrics);
  Call(&Training::StartTraining);
  WatchFirstJob();
  ASSERT_THAT(dump(), HasSubstr(id));
  ProlongTraining();
  Call(&Training::StartTraining);
  // The trainer starts after the job has read its data. Paused, it cannot end before the erasure.
  pid_t trainer = 0;
  ASSERT_TRUE(Eventually([&] { return (trainer = FindTrainer(getpid())) != 0; }));
  kill(trainer, SIGSTOP);
  EXPECT_EQ(Call(&Responses::EraseStudent, "student_id: '" + id + "'").snapshot_count(), 1);
  ASSERT_TRUE(Eventually([&] { return Call(&Training::GetModel).model().job_id() == 2; }));
  EXPECT_EQ(Call(&Training::GetModel).model().student_count(), 5);
  EXPECT_THAT(dump(), Not(AnyOf(HasSubstr(id), HasSubstr(absl::BytesToHexString(id)))));
}

TEST_F(Workers, ErasuresRestartAJobOnlyOnceAndLeaveNoSnapshot) {
  Answer("erased-first", "0", 1);
  Answer("erased-second", "0", 1);
  Call(&Training::StartTraining);
  std::optional<Worker> worker;
  {
    const HeldLock lock = HoldPublication();
    worker.emplace(url, WorkerOptions{}, metrics);
    lock.AwaitWaiters(1);
    Call(&Responses::EraseStudent, "student_id: 'erased-first'");
    ASSERT_TRUE(
        Eventually([&] { return RunSql(url, "SELECT last_model_version FROM courses") == "2"; }));
    Call(&Responses::EraseStudent, "student_id: 'erased-second'");
    // The worker hears of an erasure when it renews its lease.
    for (int renewal = 0; renewal < 2; ++renewal) {
      const auto lease_end = [&] { return RunSql(url, "SELECT lease_expires_at FROM jobs"); };
      ASSERT_TRUE(Eventually([&, before = lease_end()] { return lease_end() != before; }));
    }
  }
  EXPECT_EQ(WatchFirstJob().model_version(), 2);
  EXPECT_EQ(Call(&Diagnoses::ListProficiencySnapshots).snapshots_size(), 5);
  EXPECT_THAT(OutputOf({"pg_dump", url}),
              Not(AnyOf(HasSubstr("erased-"), HasSubstr(absl::BytesToHexString("erased-")))));
}

TEST_F(Workers, SmallJobPassesALargeOneAndALikeOneWaits) {
  for (const auto& [id, answers] : {std::pair("like", 20), std::pair("tiny", 1)}) {
    const std::string course = absl::StrCat("course_id: '", id, "' ");
    Call(&Courses::CreateCourse, course + "settings { retraining { automatic: false } }");
    Call(&Courses::UpdateConceptTree, course + "concepts { concept_id: 'a' }");
    Call(&Responses::RecordResponses,
         course + Repeated("responses { student_id: 's' exercise_id: 'e' score: 1 }", answers));
  }
  const auto state_of = [&](const std::string& id) {
    return Call(&Training::GetJob, "job_id: 1 course_id: '" + id + "'").job().state();
  };
  Call(&Training::StartTraining);
  std::optional<Worker> worker;
  {
    const HeldLock lock = HoldPublication();
    worker.emplace(url, WorkerOptions{}, metrics);
    lock.AwaitWaiters(1);
    Call(&Training::StartTraining, "course_id: 'like'");
    Call(&Training::StartTraining, "course_id: 'tiny'");
    EXPECT_TRUE(Eventually([&] { return state_of("tiny") == v1::Job::STATE_SUCCEEDED; }));
    EXPECT_EQ(state_of("maths"), v1::Job::STATE_RUNNING);
    EXPECT_EQ(state_of("like"), v1::Job::STATE_WAITING);
  }
  EXPECT_TRUE(Eventually([&] { return state_of("like") == v1::Job::STATE_SUCCEEDED; }));
  EXPECT_EQ(state_of("maths"), v1::Job::STATE_SUCCEEDED);
}

TEST_F(Workers, DeviceErrorLeavesTheJobToAnotherAttempt) {
  setenv("CUDA_VISIBLE_DEVICES", "", /*replace=*/1);
  Call(&Training::StartTraining);
  {
    const Worker worker(url, {.device = "cuda"}, metrics);
    ASSERT_TRUE(Eventually([&] {
      return ::testing::Value(RunSql(url, "SELECT failure FROM jobs"), HasSubstr("cuda"));
    }));
  }
  const Worker worker(url, {}, metrics);
  EXPECT_EQ(WatchFirstJob().state(), v1::Job::STATE_SUCCEEDED);
}

TEST_F(Workers, RejectedJobIsToldApartFromAFailedOne) {
  Call(&Training::StartTraining);
  RunSql(url, "UPDATE jobs SET state = 'failed'");
  EXPECT_EQ(Gauge("cogd_course_last_job_rejected"), 0);
  RunSql(url, "UPDATE jobs SET state = 'rejected'");
  EXPECT_EQ(Gauge("cogd_course_last_job_rejected"), 1);
  EXPECT_EQ(Gauge("cogd_course_last_job_failed"), 1);
}

TEST(TrainersError, NamesNoSourceFile) {
  EXPECT_EQ(WithoutSourcePlaces("[enforce fail at alloc_cpu.cpp:127] can't allocate memory"),
            "[enforce fail] can't allocate memory");
  EXPECT_EQ(
      WithoutSourcePlaces(R"(INTERNAL ASSERT FAILED at "/build/aten/Copy.cu":12, please report)"),
      "INTERNAL ASSERT FAILED, please report");
  EXPECT_EQ(WithoutSourcePlaces("exercise a.c has 3 labels"), "exercise a.c has 3 labels");
}

TEST_F(Workers, JobOfADeadWorkerIsTakenOverUnlessItKeepsKillingThem) {
  Call(&Training::StartTraining);
  RunSql(url, "UPDATE jobs SET state = 'running', attempt = 3, lease_expires_at = now()");
  const Worker worker(url, {.max_attempts = 3}, metrics);
  EXPECT_THAT(WatchFirstJob().error(), HasSubstr("interrupted 3 times"));

  RunSql(url, R"sql(UPDATE jobs SET state = 'running', attempt = 2, lease_expires_at = now(),
                                   ended_at = NULL)sql");
  EXPECT_EQ(WatchFirstJob().state(), v1::Job::STATE_SUCCEEDED);
}

}  // namespace
}  // namespace cogd
