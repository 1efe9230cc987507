#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "model/data_set.h"
#include "model/estimates.h"
#include "model/recipe.h"
#include "model/tensor/device.h"

namespace cogd {

// Trains one of the methods from kPmf on. It trains until a held-out part of the answers is
// predicted no better, and then finishes on all of them, so it has seen as much as the default.
// `report` gets the share done, 0 to 1.
Estimates EstimateByBaseline(Method method, const DataSet& data, std::span<const Query> queries,
                             Device device, uint64_t seed,
                             const std::function<void(double)>& report);

}  // namespace cogd
