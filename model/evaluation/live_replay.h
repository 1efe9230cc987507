#pragma once

#include <cstdint>
#include <functional>
#include <limits>

#include "model/course/data_set.h"
#include "model/parameters/model.h"

// Lives a course through by the calendar, from its first day. docs/evaluation.md has the method.
namespace cogd {

struct LiveReplayOptions {
  AttemptPolicy attempt_policy = AttemptPolicy::kAll;
  int64_t max_answers = std::numeric_limits<int64_t>::max();
  // After that, a training is due when the answers have doubled, or have grown by the larger of
  // `retrain_every` and a tenth.
  int64_t first_training = 100;
  int64_t retrain_every = 1000;
  // Earlier trainings are expected to move students, and are not measured.
  int64_t first_measured_training = 2000;
};

struct ForecastFigures {
  double auc;
  double log_loss;
  double calibration_error;
};

// All are from the first training on, and NaN if there is nothing to measure.
struct LiveFigures {
  ForecastFigures ours;
  ForecastFigures elo;
  // Across a training: the mean change in a practised concept's proficiency, and the share of
  // masteries that were lost.
  double idle_move;
  double lost_mastery;
  // These are of first attempts at exercises with one concept: the gap between the proficiency and
  // the score over five bins, the share on a mastered concept, and the mean score of that share.
  double proficiency_gap;
  double mastered_share;
  double mastered_right;
  double regained_share;  // Of the masteries, those that were gained twice within a week.
};

// `start` is as Train takes it.
using TrainOnAnswers = std::function<Model(const DataSet& data, const Model* start)>;

// `course` has every attempt, and each has a time.
LiveFigures ReplayLive(const DataSet& course, const LiveReplayOptions& options,
                       const TrainOnAnswers& train);

}  // namespace cogd
