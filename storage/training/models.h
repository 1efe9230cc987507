#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "model/parameters/gate_result.h"
#include "model/student/movement.h"
#include "storage/feed/handover.h"
#include "storage/postgres/database.h"
#include "storage/training/job_queue.h"
#include "storage/training/snapshots.h"
#include "storage/training/training_data.h"

namespace cogd::storage {

// How a model was made.
struct Provenance {
  bool is_warm = false;
  std::optional<double> doubt;               // Empty if its training did not measure it.
  std::vector<std::string> left_out_stages;  // Each with its cause.
  bool has_new_scale = false;
  std::vector<std::string> notices;
  int64_t earlier_version = 0;  // Of the model that was active before, if there was one.
};

struct ModelSummary {
  int64_t version;
  int64_t job_id;
  int64_t watermark;
  int64_t student_count;
  int64_t exercise_count;
  int64_t labelled_exercise_count;
  int64_t answer_count;
  absl::Time created_at;
  GateResult gate_result;
  bool has_snapshots;
  Provenance provenance;
  AttemptPolicy attempt_policy;  // The course's, when the model was trained.
  Movement movement;  // From the earlier model. It does not say how many pairs it covers.
  std::string source_course_id;  // Empty unless the course took the model over from that course.
};

// In one transaction, stores a model and its snapshots, makes it active unless another is pinned,
// and ends the job. A rejected model is only stored, and a student who was erased since
// `trained_on` was read gets no snapshot. Returns the model's version, or ABORTED without a live
// lease. `movement` is read after the last call of `diagnose`, which may add to it. Without a
// `handover`, the model judges mastery afresh.
absl::StatusOr<int64_t> PublishModel(Database& database, const Lease& lease,
                                     const TrainingData& trained_on, std::string_view model_bytes,
                                     const GateResult& gate_result, DiagnoseStudent diagnose,
                                     const Provenance& provenance = {},
                                     const Movement& movement = {}, Handover* handover = nullptr,
                                     const Inheritance* inheritance = nullptr);

// What the caller takes to be the case now. If it is not, activation fails with ABORTED.
struct ExpectedActivation {
  std::optional<int64_t> version;
  std::optional<bool> is_pinned;
};

// Version 0 keeps the active model. Without a `handover`, the model keeps the masteries that it was
// last handed. Returns the updated course.
absl::StatusOr<Course> ActivateModel(Database& database, std::string_view course_id,
                                     int64_t version, bool pin, Handover* handover = nullptr,
                                     const ExpectedActivation& expected = {});

absl::StatusOr<ModelSummary> GetModel(Database& database, int64_t course_key, int64_t version);
// Newest first. The active one is listed even if it was rejected.
absl::StatusOr<std::vector<ModelSummary>> ListModels(Database& database, int64_t course_key,
                                                     int64_t before_version, int limit,
                                                     bool with_rejected = false);
// FAILED_PRECONDITION if they were deleted after an erasure.
absl::StatusOr<std::string> ReadModelBytes(Database& database, int64_t course_key, int64_t version);

// Keeps the model from being deleted for a day.
absl::Status NoteModelUse(Database& database, int64_t course_key, int64_t version);

}  // namespace cogd::storage
