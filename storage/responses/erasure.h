#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"
#include "storage/training/training_data.h"

// Deletes responses, and what has been made of them.
namespace cogd::storage {

struct Erasure {
  int64_t response_count = 0;
  int64_t snapshot_count = 0;
  int64_t watermark = 0;
};

// A transaction that deletes responses calls this first, so that CatchUpWithErasures and other
// changes to stored responses wait for it.
void StartErasing(Transaction& transaction, int64_t course_key);

struct DeletedResponses {
  int64_t all;
  int64_t scored;  // Those that were not voided.
  std::vector<std::string> student_ids;
  std::optional<int64_t> first_arrival;
};

// Whether deleted responses may be stored again.
enum class Resending : uint8_t { kAllowed, kBarred };

// Deletes the responses that meet `condition`, in which $1 is the course's key and $2 is `value`,
// and notes that for the list of changes.
DeletedResponses DeleteResponses(Transaction& transaction, int64_t course_key,
                                 std::string_view condition, std::string_view value, int64_t stamp,
                                 Resending resending);

// The models that were trained on the student lose their parameters as soon as they no longer
// serve. A job that has read the student's responses publishes no snapshot of them.
absl::StatusOr<Erasure> EraseStudent(Database& database, std::string_view course_id,
                                     std::string_view student_id);

// Takes the students who were erased since `read` out of the new model's snapshots, and makes
// further erasures wait until the transaction ends. Writers need not wait.
absl::Status CatchUpWithErasures(Transaction& transaction, const TrainingData& read,
                                 int64_t model_version);

}  // namespace cogd::storage
