#pragma once

#include <functional>
#include <span>

#include "model/course/data_set.h"
#include "model/networks/corrector/train_corrector.h"
#include "model/parameters/model.h"
#include "model/training/calibration/calibration.h"
#include "model/training/dynamics/options.h"

namespace cogd {

struct DynamicsTask {
  const DataSet& data;
  std::span<const SparseRows> graphs;
  const CalibrationOptions& calibration;
  const DynamicsOptions& options;
  // Trains the corrector. If it is empty, the model has none.
  std::function<Corrector(const CorrectorExamples&)> train_corrector;
  std::function<void(double done)> report;
};

// Gives a still model dynamics, and fits its exercises again to suit them. The model is left as it
// is if ability that changes predicts the answers no better.
void FitDynamics(Model& model, const DynamicsTask& task);

// Fits the exercises and the concepts of a model with dynamics to more answers. The course's rates
// and the corrector stay as they are.
void RefreshDynamics(Model& model, const DynamicsTask& task);

}  // namespace cogd
