#pragma once

#include <optional>
#include <string>
#include <vector>

#include "storage/training/job_queue.h"
#include "storage/training/jobs.h"
#include "storage/training/models.h"
#include "tests/storage/stored_course.h"

namespace cogd::storage {

inline constexpr absl::Duration kLeaseTime = absl::Hours(1);

inline absl::StatusOr<std::vector<Proficiency>> AnyDiagnosis(int student) {
  return std::vector<Proficiency>(2, {0.5, 0.25, 0.75, 0.125, student});
}

// The course has answers of "ann" and "bob" to train on.
class Jobs : public StoredCourse {
 protected:
  Jobs() { Record({{"ann", {"e1", 1}}, {"bob", {"e1", 0}}}); }

  bool CanClaim() { return Must(ClaimJob(database, kLeaseTime)).has_value(); }

  Lease Claim() {
    const std::optional<Lease> lease = Must(ClaimJob(database, kLeaseTime));
    if (!lease) throw std::runtime_error("there is no job to claim");
    return *lease;
  }

  Lease QueueAndClaim() {
    Must(QueueJob(database, "maths"));
    return Claim();
  }

  void ExpireLeases() { RunSql(url, "UPDATE jobs SET lease_expires_at = now()"); }

  absl::StatusOr<int64_t> Publish(const Lease& lease, DiagnoseStudent diagnose = AnyDiagnosis) {
    return PublishModel(database, lease, Must(ReadTrainingData(database, "maths")), bytes, {},
                        diagnose);
  }

  void ExpectNothingPublished() {
    EXPECT_EQ(Current().active_model_version, 0);
    EXPECT_THAT(Must(ListModels(database, key, INT64_MAX, 10)), ::testing::IsEmpty());
    EXPECT_EQ(RunSql(url, "SELECT count(*) FROM snapshots"), "0");
    EXPECT_EQ(Must(GetJob(database, key, 1)).state, JobState::kRunning);
  }

  const std::string bytes{"\0\xFF\\x", 4};
};

}  // namespace cogd::storage
