#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "launcher/starvation.h"
#include "model/course/data_set.h"
#include "model/course/encodings.h"
#include "model/format/progress.h"
#include "model/recipe/encoding_task.h"
#include "model/recipe/estimates.h"
#include "model/recipe/recipe.h"

namespace cogd {

struct TrainerOptions {
  std::string device = "auto";
  int64_t seed = 0;
  std::string model{kDefaultModel};
  std::string ablation{kNoAblation};
  int64_t max_bytes = 0;   // Of the process's resident memory; 0 is no limit.
  std::string_view start;  // The bytes of a model to start from, or empty for a cold training.
  std::function<void(Starvation)> on_starvation;  // May be empty.
  bool only_predicts = false;  // Then the model lacks what labelling and checks of exercises need.
  const Encodings* encodings = nullptr;  // Of the course's texts, if an encoder has read them.
};

// Trains in a process of its own, the cogd-train beside this program, so that a crash or a lack of
// memory there is only an error here. `keep_going` is called several times a second; if it returns
// false, the process is killed and the result is CANCELLED. If something else kills it, or its GPU
// fails, the result is UNAVAILABLE. Returns the bytes of the model or, for a model for comparison,
// of its estimates.
absl::StatusOr<std::string> RunTrainer(const DataSet& data, const Queries& queries,
                                       const TrainerOptions& options,
                                       absl::FunctionRef<bool(const Progress&)> keep_going);

// The same for the work of a sentence encoder. It takes only the limits from `options`.
absl::StatusOr<EncodingResult> RunEncoder(const EncodingTask& task, const TrainerOptions& options,
                                          absl::FunctionRef<bool(const Progress&)> keep_going);

struct DeviceChoice {
  std::string device;  // "cpu" or "cuda".
  std::string reason;
};

// Fails if "cuda" is requested and the trainer cannot use a GPU. That request takes seconds, as
// "auto" does on a machine with an NVIDIA driver.
absl::StatusOr<DeviceChoice> ChooseDevice(const std::string& requested);

}  // namespace cogd
