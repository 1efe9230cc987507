#pragma once

#include <cstdint>
#include <vector>

#include "model/networks/tensor/device.h"
#include "model/parameters/dynamics.h"

namespace cogd {

// Answers, with forecasts that were made as they would be for new students.
struct CorrectorExamples {
  std::vector<Corrector::Inputs> inputs;  // The first input is the logit to correct.
  std::vector<float> scores;
  std::vector<int> students;
};

struct CorrectorOptions {
  // Each network is judged on one share of the students and trained on the others.
  int networks = 3;
  // Wider layers, and longer training, fit more and overfit sooner. Both cost time.
  int first_width = 96;
  int second_width = 32;
  int max_steps = 5000;
  int max_epochs = 25;
  int batch_size = 256;
  double learning_rate = 4e-3;
  // The weights' penalty is this times their squares, against the log loss of all answers. It
  // therefore matters most on a small course.
  double weight_penalty = 2;
};

// Trains the networks, then scales their outputs by the trust that the held-out students support.
// If those show no clear gain, the result has no networks.
Corrector TrainCorrector(const CorrectorExamples& examples, const CorrectorOptions& options,
                         Device device, uint64_t seed);

}  // namespace cogd
