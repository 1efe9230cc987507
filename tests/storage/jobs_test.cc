#include "storage/training/jobs.h"

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "storage/responses/corrections.h"
#include "storage/training/snapshots.h"
#include "tests/storage/with_jobs.h"

namespace cogd::storage {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::FieldsAre;

TEST_F(Jobs, CourseHasAtMostOneRunningAndOneWaiting) {
  EXPECT_EQ(Must(QueueJob(database, "maths")).id, 1);
  const Lease first = QueueAndClaim();
  EXPECT_EQ(first.job_id, 1);
  EXPECT_EQ(Must(QueueJob(database, "maths")).id, 2);
  EXPECT_EQ(Must(QueueJob(database, "maths")).id, 2);
  EXPECT_FALSE(CanClaim());
  Must(FailJob(database, first, "no memory"));
  EXPECT_EQ(Must(GetJob(database, key, 1)).failure, "no memory");
  EXPECT_EQ(Claim().job_id, 2);
}

TEST_F(Jobs, JobLargerThanTheWorkerWantsIsLeftWaiting) {
  Must(QueueJob(database, "maths"));
  EXPECT_FALSE(Must(ClaimJob(database, kLeaseTime, /*max_size=*/2)).has_value());
  EXPECT_TRUE(Must(ClaimJob(database, kLeaseTime, /*max_size=*/3)).has_value());
}

TEST_F(Jobs, RacingWorkersTakeAJobOnce) {
  Must(QueueJob(database, "maths"));
  std::atomic<int> claims = 0;
  std::vector<std::jthread> workers(8);
  for (std::jthread& worker : workers) worker = std::jthread([&] { claims += CanClaim() ? 1 : 0; });
  workers.clear();
  EXPECT_EQ(claims, 1);
}

TEST_F(Jobs, WorkerWhoseJobWasTakenOverCanChangeNothing) {
  const Lease stale = QueueAndClaim();
  ExpireLeases();
  const Lease fresh = Claim();
  EXPECT_EQ(fresh.attempt, 2);
  const auto is_fenced = FailsWith(StatusCode::kAborted, "lease");
  EXPECT_THAT(RenewLease(database, stale, kLeaseTime, {}).status(), is_fenced);
  EXPECT_THAT(FailJob(database, stale, "late"), is_fenced);
  EXPECT_THAT(Publish(stale).status(), is_fenced);
  ExpectNothingPublished();
  EXPECT_EQ(Must(Publish(fresh)), 1);
}

TEST_F(Jobs, LeaseLostWhilePublishingPublishesNothing) {
  const auto lose_lease = [&](int student) {
    ExpireLeases();
    return AnyDiagnosis(student);
  };
  EXPECT_THAT(Publish(QueueAndClaim(), lose_lease).status(),
              FailsWith(StatusCode::kAborted, "lease"));
  ExpectNothingPublished();
}

TEST_F(Jobs, ErrorHalfwayThroughTheSnapshotsPublishesNothing) {
  const auto fail_second = [](int student) {
    return student == 0 ? AnyDiagnosis(student) : absl::CancelledError("stopped");
  };
  EXPECT_THAT(Publish(QueueAndClaim(), fail_second).status(),
              FailsWith(StatusCode::kCancelled, "stopped"));
  ExpectNothingPublished();
}

TEST_F(Jobs, ModelSnapshotsAndTheJobsEndAppearTogether) {
  const int64_t version = Must(Publish(QueueAndClaim(), [&](int student) {
    ExpectNothingPublished();
    return AnyDiagnosis(student);
  }));
  EXPECT_EQ(Current().active_model_version, version);
  EXPECT_EQ(Must(GetJob(database, key, 1)).state, JobState::kSucceeded);
  EXPECT_EQ(Must(GetModel(database, key, version)).watermark, Current().watermark);
  EXPECT_EQ(Must(ReadModelBytes(database, key, version)), bytes);
  const std::vector<Snapshot> snapshots = Must(ListSnapshots(database, key, {}, {}, 10));
  ASSERT_EQ(snapshots.size(), 2);
  EXPECT_EQ(snapshots[1].key.student_id, "bob");
  EXPECT_THAT(snapshots[1].concept_ids, ElementsAre("add", "mul"));
  EXPECT_THAT(snapshots[1].proficiencies[0], FieldsAre(0.5, 0.25, 0.75, 0.125, 1));
}

TEST_F(Jobs, JobThatIsHandedBackWaitsOutItsDelayAndKeepsTheCause) {
  Must(HandBackJob(database, QueueAndClaim(), absl::Hours(1), "killed"));
  EXPECT_FALSE(CanClaim());
  ExpireLeases();
  EXPECT_THAT(Claim(), FieldsAre(key, "maths", 1, 2, "killed", false, false, 3));
  EXPECT_EQ(Must(GetJob(database, key, 1)).retry_cause, "killed");
  ExpireLeases();
  Must(Publish(Claim()));
  EXPECT_EQ(Must(GetJob(database, key, 1)).retry_cause, "its worker stopped");
}

TEST_F(Jobs, CancelledJobCannotPublishAndFreesItsCourse) {
  const Lease lease = QueueAndClaim();
  EXPECT_EQ(Must(CancelJob(database, key, 1)).state, JobState::kCancelled);
  EXPECT_THAT(Publish(lease).status(), FailsWith(StatusCode::kAborted, "cancelled"));
  EXPECT_EQ(Must(CancelJob(database, key, 1)).state, JobState::kCancelled);
  Must(Publish(QueueAndClaim()));
  EXPECT_THAT(CancelJob(database, key, 2).status(),
              FailsWith(StatusCode::kFailedPrecondition, "has ended"));
}

TEST_F(Jobs, ChanceTooSmallForSinglePrecisionIsStored) {
  Must(Publish(QueueAndClaim(), [](int) -> absl::StatusOr<std::vector<Proficiency>> {
    return std::vector<Proficiency>{{.mastery_probability = 1e-44}, {.mastery_probability = 1e-99}};
  }));
  const Snapshot snapshot = Must(ListSnapshots(database, key, {}, {}, 1)).at(0);
  EXPECT_NEAR(snapshot.proficiencies[0].mastery_probability, 0, 1e-40);
  EXPECT_EQ(snapshot.proficiencies[1].mastery_probability, 0);
}

// Starts with a trained course. Time passes by moving the stored times back.
class Retraining : public Jobs {
 protected:
  Retraining() {
    Configure({.min_new_responses = 3, .debounce = absl::Hours(1)});
    Record({{"cy", {"e1", 1}}, {"dee", {"e1", 0}}});
    Must(Publish(QueueAndClaim()));
  }

  bool IsQueuedAfter(int minutes) {
    Must(QueueDueJobs(database));
    for (const char* column : {"changed_at", "training_due_since"}) {
      MakeOlder(url, "courses", column, std::to_string(minutes) + " minutes");
    }
    Must(QueueDueJobs(database));
    return Must(ListJobs(database, key, INT64_MAX, 1)).at(0).state == JobState::kWaiting;
  }
};

TEST_F(Retraining, WaitsForEnoughResponsesAndThenForQuiet) {
  Record({{"ann", {"e2", 1}}, {"ann", {"e3", 1}}});
  EXPECT_FALSE(IsQueuedAfter(6000));
  Record({{"ann", {"e4", 1}}});
  EXPECT_FALSE(IsQueuedAfter(50));
  EXPECT_TRUE(IsQueuedAfter(11));
  EXPECT_TRUE(Must(GetJob(database, key, 2)).is_automatic);
}

TEST_F(Retraining, DoesNotWaitForEnoughResponsesOnceTheyHaveDoubled) {
  Configure({.min_new_responses = 1000, .debounce = absl::Hours(1)});
  Record({{"ann", {"e2", 1}}, {"ann", {"e3", 1}}, {"ann", {"e4", 1}}});
  EXPECT_FALSE(IsQueuedAfter(6000));
  Record({{"ann", {"e5", 1}}});
  EXPECT_TRUE(IsQueuedAfter(61));
}

TEST_F(Retraining, FollowsAnyRealChangeOfLabels) {
  Label("e1", {});
  EXPECT_FALSE(IsQueuedAfter(61));
  Label("e1", {.given = {0}});
  EXPECT_TRUE(IsQueuedAfter(61));
}

TEST_F(Retraining, FollowsAChangeOfAttemptPolicy) {
  CourseSettings settings = Current().settings;
  Configure(settings);
  EXPECT_FALSE(IsQueuedAfter(61));
  settings.attempt_policy = AttemptPolicy::kFirst;
  Configure(settings);
  EXPECT_TRUE(IsQueuedAfter(61));
}

TEST_F(Retraining, CourseThatIsNeverQuietWaitsTenTimesTheDebounce) {
  for (int minutes = 45; minutes < 700; minutes += 45) {
    Record(std::vector<ResponseEvent>(3, {"ann", {"e2", 1}}));
    EXPECT_EQ(IsQueuedAfter(45), minutes > 600) << minutes;
  }
}

TEST_F(Retraining, FailedJobIsNotQueuedAgainOnTheSameData) {
  Label("e1", {.given = {0}});
  ASSERT_TRUE(IsQueuedAfter(61));
  Must(FailJob(database, Claim(), "no memory"));
  EXPECT_FALSE(IsQueuedAfter(6000));
}

TEST_F(Retraining, CorrectionsCountAsNewResponses) {
  Record({{"ann", {"e2", 1}}});
  Must(VoidResponses(database, "maths", {.exercise_id = "e1"}, {}));
  EXPECT_TRUE(IsQueuedAfter(61));
}

TEST_F(Retraining, CancelledJobIsNotQueuedAgainOnTheSameData) {
  Label("e1", {.given = {0}});
  ASSERT_TRUE(IsQueuedAfter(61));
  Must(CancelJob(database, key, 2));
  EXPECT_FALSE(IsQueuedAfter(6000));
}

TEST_F(Retraining, CanBeSwitchedOff) {
  Configure({.retrain_automatically = false});
  Label("e1", {.given = {0}});
  EXPECT_FALSE(IsQueuedAfter(6000));
}

TEST_F(Jobs, WaitingJobSetsANewScaleIfAnyoneAskedForOne) {
  for (const bool new_scale : {false, true, false})
    Must(QueueJob(database, "maths", {.sets_new_scale = new_scale}));
  const Lease lease = Claim();
  EXPECT_TRUE(lease.sets_new_scale);
  Must(Publish(lease));
  EXPECT_FALSE(QueueAndClaim().sets_new_scale);
}

}  // namespace
}  // namespace cogd::storage
