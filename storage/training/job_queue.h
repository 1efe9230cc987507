#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "model/format/progress.h"
#include "storage/postgres/database.h"

// Training jobs as workers see them. Leases run on the database's clock.
namespace cogd::storage {

// The right to work on a job, until the lease runs out or the job is taken again.
struct Lease {
  int64_t course_key;
  std::string course_id;
  int64_t job_id;
  int attempt;
  std::string last_cause;  // Why the previous attempt ended, if its worker reported that.
  bool may_start_warm;
  bool sets_new_scale;
  int64_t size;  // A guess at the job's cost, in responses. It is at least 1.
};

// Takes the oldest job that is waiting or whose lease has run out, unless its course is being
// trained or it is larger than `max_size`.
absl::StatusOr<std::optional<Lease>> ClaimJob(Database& database, absl::Duration lease_time,
                                              int64_t max_size = INT64_MAX);

// Returns when a job is queued or the time is up. It misses a job that was queued just before the
// call, and through a pooler every job, so callers must also poll.
absl::Status WaitForJob(Database& database, absl::Duration timeout);

// The functions below are fenced: without a live lease they change nothing and return ABORTED.

// Returns the course's erasure count, which tells whether a student was erased during the job.
absl::StatusOr<int64_t> RenewLease(Database& database, const Lease& lease,
                                   absl::Duration lease_time, const Progress& progress);
// Any worker may take the job again after `delay`.
absl::Status HandBackJob(Database& database, const Lease& lease, absl::Duration delay,
                         std::string_view cause);
absl::Status FailJob(Database& database, const Lease& lease, std::string_view cause);
// With a `rejection` the job is rejected, and without one it has succeeded.
absl::Status EndJob(Transaction& transaction, const Lease& lease, int64_t model_version,
                    std::string_view rejection);
absl::Status CheckLease(Transaction& transaction, const Lease& lease);

}  // namespace cogd::storage
