#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "model/data_set.h"
#include "model/dcd/options.h"
#include "model/model.h"

namespace cogd {

struct TrainingOptions {
  Device device = Device::kAuto;
  uint64_t seed = 0;
  DcdOptions dcd;
  int calibration_iterations = 25;
};

// Gets the name of the present stage and the share of the whole training that is done.
using ProgressReport = std::function<void(std::string_view stage, double done)>;

// The whole of training: DCD, the graph priors, then calibration, during which the concepts are
// inferred again from the answer evidence. On the CPU, one seed gives one result.
// Throws std::runtime_error if there is nothing to train on or the result is not finite.
Model Train(const DataSet& data, const TrainingOptions& options, const ProgressReport& report);

}  // namespace cogd
