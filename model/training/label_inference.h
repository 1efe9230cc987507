#pragma once

#include <span>
#include <vector>

#include "model/course/data_set.h"
#include "model/training/fit/calibration.h"
#include "model/training/label_sources/content.h"
#include "model/training/options.h"

namespace cogd {

struct InferenceTask {
  const DataSet& data;
  const Content& content;
  std::span<const SparseRows> graphs;  // Over the answered exercises.
  const TrainingOptions& options;
  ProgressReport report;  // Gets the share of the inference that is done.
};

struct InferredLabels {
  // By exercise of the content. A labelled one is judged without its labels, if it can be.
  std::vector<std::vector<ConceptWeight>> concepts;
  double checked_labels = 0;  // How many hidden labels the probabilities were calibrated on.
  std::vector<LeftOutStage> left_out;
};

// Infers every exercise's concepts. The whole inference is first run with some labels hidden,
// which shows what each source is worth and how often the result is right. `calibration` is new, or
// null to do without the answer evidence; it is left some iterations further on.
InferredLabels InferLabels(const InferenceTask& task, Calibration* calibration);

}  // namespace cogd
