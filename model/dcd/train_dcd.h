#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "model/concept_tree.h"
#include "model/dcd/options.h"
#include "model/labels.h"
#include "model/sparse_rows.h"
#include "model/training/concept_scores.h"

// The way into DCD. It shows nothing of LibTorch, so that its callers compile quickly.
namespace cogd {

// What DCD had learned at its best epoch.
struct DcdSolution {
  ConceptScores relevance;         // μ
  std::vector<double> difficulty;  // By exercise: minus the logit of an average student.
  double validation_loss = 0;      // Per answer.
};

// kCpu or kCuda. Throws std::runtime_error if CUDA is asked for and cannot be had.
Device ResolveDevice(Device requested);

// scores: students by exercises. labels: by exercise. `report` gets the share done, 0 to 1.
DcdSolution TrainDcd(const SparseRows& scores, const ConceptTree& tree,
                     std::span<const Labels> labels, const DcdOptions& options, Device device,
                     uint64_t seed, const std::function<void(double)>& report);

}  // namespace cogd
