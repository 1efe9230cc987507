#pragma once

#include <cstdint>

namespace cogd {

struct DynamicsOptions {
  // Each round takes some steps on the rates, then passes over all answers to fit the exercises.
  // Time grows in proportion to all three.
  int rounds = 6;
  int rate_steps = 2;
  int passes = 2;
  int warm_passes = 3;  // In all, when it starts from a model that has dynamics.
  // The rates are fitted to about this many answers. More give steadier rates and cost time.
  int64_t rate_answers = 70'000;

  // The share of each Newton step that an exercise takes. A higher one can overshoot, since all
  // exercises step at once.
  double step_share = 0.8;

  // The variances of a and of the carry-over among exercises are fitted. They start at that of the
  // DiscriminationPrior and at this one, and that start is worth this many well-known exercises.
  double carry_over_variance = 0.05;
  double variance_prior_exercises = 100;

  // Prior variances. A lower one steadies a small course, and takes more data to overcome.
  double style_variance_ratio = 10;      // To the mean square of the still model's loadings.
  double warm_style_variance_ratio = 2;  // To that of loadings that were fitted with dynamics.
  double concept_learning_variance = 0.03;
  double concept_forgetting_variance = 0.25;

  // Ability is taken to change only if that lowers the log loss by this share. A higher one
  // keeps more courses still.
  double min_gain = 0.001;

  // The corrector learns from at most about this many answers, which bounds its memory.
  int64_t corrector_answers = 600'000;
};

}  // namespace cogd
