#pragma once

#include <functional>

#include "model/course/data_set.h"
#include "model/networks/corrector/train_corrector.h"
#include "model/networks/dcd/train_dcd.h"
#include "model/networks/encoder/encode_texts.h"
#include "model/networks/tensor/device.h"
#include "model/recipe/estimates.h"
#include "model/recipe/recipe.h"

namespace cogd {

struct ComparisonTask {
  const DataSet& data;
  const Queries& queries;
  const Recipe& recipe;
  Device device;
  uint64_t seed;
  std::function<void(double done)> report;
};

// All that needs LibTorch. Loading that takes longer than a small training does, so these are in a
// module that is loaded on first use.
struct Networks {
  decltype(&WhyNoGpu) why_no_gpu;
  decltype(&ResolveDevice) resolve_device;
  decltype(&TrainDcd) train_dcd;
  decltype(&TrainCorrector) train_corrector;
  decltype(&EncodeTexts) encode_texts;
  Estimates (*estimate)(const ComparisonTask&);
};

// Throws std::runtime_error if the module cannot be loaded.
const Networks& LoadNetworks();

}  // namespace cogd
