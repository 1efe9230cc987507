#pragma once

#include <functional>
#include <span>

#include "model/course/data_set.h"
#include "model/networks/corrector/train_corrector.h"
#include "model/parameters/model.h"
#include "model/training/fit/calibration.h"
#include "model/training/fit/dynamics_options.h"

namespace cogd {

struct DynamicsTask {
  const DataSet& data;
  std::span<const SparseRows> graphs;
  const CalibrationOptions& calibration;
  const DynamicsOptions& options;
  bool has_corrector;
  int64_t min_corrector_answers;  // With fewer that are new to its networks, it gives no examples.
  std::function<void(double done)> report;
  Rates earlier_rates;  // Of the course's last model, for a cold fit to stay near.
};

// Fits how ability changes, and the exercises again to suit that. A still model is left as it is if
// ability that changes predicts the answers no better. A model that has dynamics already keeps the
// course's rates. It also fits the corrector's successions, and returns the examples for its
// networks, which may be none.
CorrectorExamples FitDynamics(Model& model, const DynamicsTask& task);

}  // namespace cogd
