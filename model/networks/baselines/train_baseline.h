#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "model/course/data_set.h"
#include "model/networks/tensor/device.h"
#include "model/recipe/estimates.h"
#include "model/recipe/recipe.h"

namespace cogd {

struct BaselineOptions {
  // Smaller batches make more steps in an epoch, and use the processor less well.
  int64_t min_steps_per_epoch = 8;
  int64_t max_batch_answers = 32768;
  // A higher rate needs fewer epochs, and leaves the parameters noisier.
  double learning_rate = 0.05;
  // The priors reach their full weight over these epochs. At full weight from the start, they would
  // switch off factors before those have formed.
  int warm_up_epochs = 30;

  // Training stops after `patience` epochs in which the validation loss per answer has not fallen
  // by `min_improvement`. More patience costs time, and may find a better model.
  int max_epochs = 150;
  int patience = 10;
  double min_improvement = 1e-4;
  int answers_per_validation_answer = 10;
  // Further epochs on all answers, at a falling rate, so that the validation answers count too.
  int final_epochs = 15;
};

// Trains one of the methods from kPmf to kFilling. It trains until a held-out part of the answers
// is predicted no better, and then finishes on all of them, so it has seen as much as the default.
// `report` gets the share done, 0 to 1.
Estimates EstimateByBaseline(Method method, const DataSet& data, std::span<const Query> queries,
                             Device device, uint64_t seed,
                             const std::function<void(double)>& report);

}  // namespace cogd
