#pragma once

#include <cstdint>
#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "model/data_set.h"
#include "model/model.h"
#include "storage/job_queue.h"

namespace cogd {

struct TrainerOptions {
  std::string device = "auto";
  int64_t seed = 0;
};

struct TrainedModel {
  std::string bytes;
  Model model;  // Decoded from them, so they are known to be readable.
};

// Trains in a process of its own, the cogd-train beside this program, so that a crash or a lack of
// memory there is only an error here. `keep_going` is called several times a second; if it returns
// false the process is killed and the result is CANCELLED.
absl::StatusOr<TrainedModel> RunTrainer(
    const DataSet& data, const TrainerOptions& options,
    absl::FunctionRef<bool(const storage::JobProgress&)> keep_going);

}  // namespace cogd
