#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "model/data_set.h"
#include "model/model.h"
#include "model/recipe.h"
#include "model/tensor/device.h"

namespace cogd {

struct TrainingOptions {
  Device device = Device::kAuto;
  uint64_t seed = 0;
  Recipe recipe;
};

// Gets the name of the present stage and the share of the whole training that is done.
using ProgressReport = std::function<void(std::string_view stage, double done)>;

// Throws if there is nothing to train on, or the recipe does not fit the tree.
void CheckTrainable(const DataSet& data, const Recipe& recipe);

// The whole of training: DCD, the graph priors, calibration, during which the concepts are inferred
// again from the answer evidence, then the styles. On the CPU, one seed gives one result.
// Throws as CheckTrainable does, or if the result is not finite.
Model Train(const DataSet& data, const TrainingOptions& options, const ProgressReport& report);

}  // namespace cogd
