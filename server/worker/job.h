#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "launcher/trainer.h"
#include "model/gate/gate.h"
#include "storage/postgres/database.h"
#include "storage/training/job_queue.h"
#include "storage/training/training_data.h"

namespace cogd {

// Trains a model on what was read, puts it to the gate and publishes it. It stops, with that
// status, when the database's cancellation ends. `options` must have encodings, even if empty.
absl::StatusOr<GateResult> TrainAndPublish(storage::Database& database, const storage::Lease& lease,
                                           const storage::TrainingData& read,
                                           TrainerOptions options,
                                           absl::FunctionRef<void(Progress)> report);

}  // namespace cogd
