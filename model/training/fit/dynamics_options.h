#pragma once

#include <cstdint>
#include <vector>

namespace cogd {

// Some steps on the rates, and then some passes over the answers to fit the exercises.
struct DynamicsRound {
  int rate_steps;
  int passes;
  double share;  // Of the answers. Far from the optimum, a few of them show the way.
};

struct DynamicsOptions {
  int still_passes = 2;  // To find the loss that ability which changes has to beat.
  double still_share = 0.25;
  std::vector<DynamicsRound> rounds = {
      {3, 2, 0.125}, {2, 2, 0.25}, {2, 2, 0.375}, {1, 1, 1}, {2, 2, 1}};
  // Added where every pass is whole, since that is cheap and learning settles slowly.
  DynamicsRound small_course_round = {3, 3, 0.375};
  // Whatever its share, a pass has this many answers, in all and for each exercise.
  int64_t min_pass_answers = 200'000;
  int64_t min_pass_answers_per_exercise = 60;
  int warm_passes = 2;  // In all, when it starts from a model that has dynamics.
  // The rates are fitted to about this many answers. More give steadier rates and cost time.
  int64_t rate_answers = 70'000;
  int64_t min_rate_answers = 20'000;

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
  int64_t corrector_answers = 3'000'000;
  // Without its networks, this many are forecast for the successions and the record.
  int64_t forecast_answers = 600'000;
};

}  // namespace cogd
