#pragma once

#include "model/course/data_set.h"
#include "model/parameters/model.h"
#include "model/recipe/recipe.h"
#include "model/training/options.h"

namespace cogd {

// Throws if there is nothing to train on, or the recipe does not fit the tree. Only the default
// model can do with exercise records in place of responses.
void CheckTrainable(const DataSet& data, const Recipe& recipe);

// The whole of training: the bank, label inference, calibration, then the styles and, for practice,
// how ability changes. The exercises without answers come last in the model. On the CPU, one seed
// gives one result. Throws as CheckTrainable does, or if the result is not finite.
//
// For a warm training, `start` is a model that CanStartFrom allows. For a cold one it is null, or
// else RatesAlone of the course's last model, near which the rates then stay.
Model Train(const DataSet& data, const TrainingOptions& options, const ProgressReport& report,
            const Model* start = nullptr);

}  // namespace cogd
