#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "model/gate/gate.h"
#include "model/training/pipeline.h"

namespace cogd {

// What a job with a cold start would judge its model by.
inline std::vector<Trial> ColdTrials(const DataSet& data, const Model& candidate,
                                     uint64_t seed = 0) {
  std::vector<Trial> trials;
  for (Holdout& holdout : MakeHoldouts(data, ChooseHoldout(data, false), candidate, seed)) {
    Model model =
        Train(holdout.training, {.device = Device::kCpu}, [](std::string_view, double) {});
    trials.push_back({std::move(holdout), std::move(model)});
  }
  return trials;
}

}  // namespace cogd
