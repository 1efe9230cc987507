#pragma once

#include <cstdint>
#include <functional>

#include "model/course/data_set.h"
#include "model/networks/tensor/device.h"
#include "model/recipe/estimates.h"

namespace cogd {

struct DktOptions {
  // Time grows with the square of this.
  int64_t hidden_units = 128;
  double dropout = 0.5;
  // An exercise with fewer answers has a difficulty, but no vectors of its own to overfit.
  int min_answers_for_vectors = 50;
  // The variances of the Gaussian priors on an exercise's own parameters.
  double difficulty_variance = 1;
  double vector_variance = 0.1;

  // A step of training reads the next `window` answers of each of `batch_students` students. The
  // state passes from one window to the next, but the gradient does not.
  int batch_students = 16;
  int window = 60;
  double learning_rate = 0.002;

  // When the validation students' loss has not fallen for this many steps or epochs, training
  // returns to the best weights with a third of the learning rate. It stops after `rounds` such
  // returns.
  int patience_steps = 400;
  int patience_epochs = 15;
  int rounds = 2;
  int max_epochs = 100;
  int students_per_validation_student = 10;
};

// Deep knowledge tracing (Piech et al., 2015). It trains until a held-out part of the students is
// predicted no better, and then for one epoch on all of them. `report` gets the share done.
Estimates EstimateByDkt(const DataSet& data, const Queries& queries, Device device, uint64_t seed,
                        const std::function<void(double)>& report);

}  // namespace cogd
