#pragma once

#include <cstdint>
#include <vector>

#include "model/networks/tensor/device.h"
#include "model/parameters/corrector.h"

namespace cogd {

// Answers, student by student and earliest first, with forecasts that were made as they would be
// for new students.
struct CorrectorExamples {
  std::vector<Corrector::Inputs> inputs;  // The first input is the logit to correct.
  std::vector<float> scores;
  std::vector<int> exercises;
  std::vector<int64_t> starts = {0};  // By student, and then the end.
  // By student: how many of their last answers the networks have not met. All, at a cold start.
  std::vector<int> new_counts;
  std::vector<int> main_dimensions;  // By exercise.
  int dimension_count = 0;
};

// The part of a model that the corrector's training reads and writes.
struct CorrectorParameters {
  Corrector corrector;
  std::vector<std::vector<float>> embeddings;  // By exercise, as its curve keeps them.
};

struct CorrectorSize {
  int networks;
  int shares;  // Of the students. Each network is judged on one, and trained on the others.
  int embedding_size;
  int min_batch_windows;
  // A penalty is this times the squares, against the log loss of all answers.
  double weight_penalty;
};

struct CorrectorOptions {
  // With fewer new answers, no gain could be told from chance.
  int64_t min_answers = 2000;
  // With fewer answers, the corrector is `small`.
  double large_answers = 120'000;
  CorrectorSize small = {
      .networks = 3, .shares = 3, .embedding_size = 8, .min_batch_windows = 8, .weight_penalty = 9};
  CorrectorSize large = {.networks = 1,
                         .shares = 8,
                         .embedding_size = 16,
                         .min_batch_windows = 16,
                         .weight_penalty = 1.5};
  // An exercise with fewer answers has only its concept's embedding.
  int min_answers_for_embedding = 30;
  // Wider layers fit more, overfit sooner and cost time.
  int first_width = 96;
  int second_width = 32;
  // Batches grow to keep the steps within these. On a GPU, a large batch takes little longer than
  // a small one.
  int max_steps = 4500;
  int max_gpu_steps = 1000;
  double learning_rate = 8e-3;
  double warm_learning_rate = 5e-4;
  double embedding_penalty = 30;

  const CorrectorSize& SizeFor(double answers) const {
    return answers < large_answers ? small : large;
  }
};

// Trains the networks, then weighs their outputs by the trust that held-out students support. If
// those show no clear gain, the result has no networks. If `start` has networks, they go on
// learning, unless that makes them worse on the held-out students' new answers.
CorrectorParameters TrainCorrector(const CorrectorExamples& examples,
                                   const CorrectorParameters& start,
                                   const CorrectorOptions& options, Device device, uint64_t seed);

}  // namespace cogd
