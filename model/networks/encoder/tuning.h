#pragma once

#include <functional>

#include "model/networks/encoder/bert.h"
#include "model/recipe/encoding_task.h"

namespace cogd {

// How many steps the task's lesson gets within the device's budget. It is 0 if embedding all texts
// again would itself cost too much.
int64_t CountTuningSteps(const Bert& bert, const EncodingTask& task);

// Trains an adapter that moves each exercise towards its leaves, and away from other leaves.
// `report` gets the share that is done.
Bert::Adapter TuneEncoder(const Bert& bert, const EncodingTask& task,
                          const std::function<void(double)>& report);

}  // namespace cogd
