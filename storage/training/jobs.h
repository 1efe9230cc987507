#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "storage/postgres/database.h"

// Training jobs as clients see them. The workers' side is in job_queue.h.
namespace cogd::storage {

enum class JobState : uint8_t { kWaiting, kRunning, kSucceeded, kFailed, kCancelled, kRejected };

struct Job {
  int64_t id;
  JobState state;
  bool is_automatic;
  int attempt;
  std::string stage;
  double progress;
  std::string failure;
  int64_t model_version;
  absl::Time created_at;
  std::optional<absl::Time> started_at;
  std::optional<absl::Time> ended_at;
  std::string retry_cause;

  bool operator==(const Job&) const = default;
};

// Notified when a job is queued.
inline constexpr std::string_view kJobChannel = "cogd_jobs";

struct JobWishes {
  bool may_start_warm = false;
  bool sets_new_scale = false;
};

// Returns the course's waiting job, which is new unless there was one.
// FAILED_PRECONDITION if there is nothing to train on.
// A waiting job may start warm only if everyone who asked for it allows that, and it sets a new
// scale if anyone asked for one.
absl::StatusOr<Job> QueueJob(Database& database, std::string_view course_id, JobWishes wishes = {});

// Queues a job for each course whose retraining policy asks for one now.
absl::Status QueueDueJobs(Database& database);

// The retraining policy then leaves out the changes so far.
void CountAsTrainedOn(Transaction& transaction, int64_t course_key);

// FAILED_PRECONDITION if the job has ended in another way.
absl::StatusOr<Job> CancelJob(Database& database, int64_t course_key, int64_t job_id);

absl::StatusOr<Job> GetJob(Database& database, int64_t course_key, int64_t job_id);
// Newest first.
absl::StatusOr<std::vector<Job>> ListJobs(Database& database, int64_t course_key, int64_t before_id,
                                          int limit);

}  // namespace cogd::storage
