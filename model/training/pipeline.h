#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "model/course/data_set.h"
#include "model/networks/corrector/train_corrector.h"
#include "model/networks/tensor/device.h"
#include "model/parameters/model.h"
#include "model/recipe/recipe.h"
#include "model/training/calibration/calibration.h"
#include "model/training/calibration/styles.h"
#include "model/training/dynamics/options.h"
#include "model/training/label_sources/answer_evidence.h"
#include "model/training/label_sources/exercise_graphs.h"
#include "model/training/label_sources/label_inference.h"

namespace cogd {

// The weight of each source of labels while there are too few given labels to fit it. A higher
// weight trusts that source more on a course with hardly any labels.
struct DefaultSourceWeights {
  double frequency = 0.2;
  double dcd = 0.2;
  double graph = 0.7;
  double answers = 1;
};

struct TrainingOptions {
  Device device = Device::kAuto;
  uint64_t seed = 0;
  Recipe recipe;

  // Iterations of calibration. Time grows in proportion, and too few leave Σ unsettled.
  int iterations = 25;
  // The labels are inferred again at this interval. Such an iteration costs time for every concept.
  int iterations_per_evidence = 4;
  // Added to DCD's relevance before its logarithm. A higher floor limits how firmly DCD can rule a
  // concept out.
  float dcd_floor = 0.02;

  DefaultSourceWeights source_weights;
  GraphOptions graphs;
  EvidenceOptions evidence;
  WeighingOptions weighing;
  CalibrationOptions calibration;
  StyleOptions styles;
  DynamicsOptions dynamics;
  CorrectorOptions corrector;
};

// Gets the name of the present stage and the share of the whole training that is done.
using ProgressReport = std::function<void(std::string_view stage, double done)>;

// Throws if there is nothing to train on, or the recipe does not fit the tree.
void CheckTrainable(const DataSet& data, const Recipe& recipe);

// The whole of training: DCD, the graph priors, calibration, during which the concepts are inferred
// again from the answer evidence, then the styles and, for practice, how ability changes. On the
// CPU, one seed gives one result. Throws as CheckTrainable does, or if the result is not finite.
Model Train(const DataSet& data, const TrainingOptions& options, const ProgressReport& report);

}  // namespace cogd
