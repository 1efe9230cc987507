#pragma once

#include <functional>

#include "model/course/data_set.h"
#include "model/recipe/estimates.h"

namespace cogd {

// Bayesian knowledge tracing (Corbett and Anderson, 1995), fitted to each concept by EM. An answer
// to an exercise with several concepts counts for each of them, and its prediction is their mean.
// The unlabelled exercises share one more concept. `report` gets the share done, from 0 to 1.
Estimates EstimateByBkt(const DataSet& data, const Queries& queries,
                        const std::function<void(double)>& report);

}  // namespace cogd
