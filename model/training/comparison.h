#pragma once

#include "model/course/data_set.h"
#include "model/recipe/estimates.h"
#include "model/training/pipeline.h"

namespace cogd {

// Trains any of the models for comparison. Throws as Train does.
Estimates Estimate(DataSet data, const Queries& queries, const TrainingOptions& options,
                   const ProgressReport& report);

}  // namespace cogd
