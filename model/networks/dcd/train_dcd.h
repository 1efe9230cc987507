#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "model/course/concept_scores.h"
#include "model/course/concept_tree.h"
#include "model/course/labels.h"
#include "model/course/sparse_rows.h"
#include "model/networks/tensor/device.h"
#include "model/recipe/dcd_options.h"
#include "model/recipe/estimates.h"

// The interface to DCD. It includes no header of LibTorch, so that its callers compile quickly.
namespace cogd {

struct DcdTask {
  const SparseRows& scores;  // Students by exercises.
  const ConceptTree& tree;
  std::span<const Labels> labels;  // By exercise.
  DcdOptions options;
  Device device = Device::kCpu;
  uint64_t seed = 0;
  std::function<void(double)> report = [](double) {};  // Gets the share done after each epoch.
};

// What DCD had learned at its best epoch.
struct DcdSolution {
  ConceptScores relevance;     // μ
  double validation_loss = 0;  // Per answer.
};

// DCD as a source for inferring labels.
DcdSolution TrainDcd(const DcdTask& task);

// DCD as a model of its own, which answers with its encoders and its decoder.
Estimates EstimateByDcd(const DcdTask& task, std::span<const Query> queries);

}  // namespace cogd
