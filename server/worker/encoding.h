#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "encoder/encoder.h"
#include "launcher/trainer.h"
#include "storage/postgres/database.h"
#include "storage/training/job_queue.h"

namespace cogd {

// Encodes the texts that no earlier job has, and stores the result for the next. It is empty if
// `encoder` is null, or the course has no use for one. `report` gets the share of this work alone.
absl::StatusOr<Encodings> EncodeForJob(storage::Database& database, const storage::Lease& lease,
                                       const DataSet& data, const Encoder* encoder,
                                       const TrainerOptions& options,
                                       absl::FunctionRef<void(Progress)> report);

}  // namespace cogd
