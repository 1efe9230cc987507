#pragma once

#include "model/course/data_set.h"
#include "model/networks/corrector/train_corrector.h"
#include "model/training/fit/cross_fit.h"
#include "model/training/fit/prediction_tally.h"

namespace cogd {

enum class Examples : uint8_t {
  kNone,
  kNew,  // The answers that the active model has not seen, each after some that led up to it.
  kAll,
};

struct ForecastSample {
  CorrectorExamples examples;
  std::vector<Corrector::Succession> successions;  // The examples' logits have them in them.
  PredictionTally tally;                           // Of the logits, without any network.
};

// Forecasts the answers of students at random, up to about `max_answers`.
// Successions are fitted only if `fits_successions`.
ForecastSample SampleForecasts(const CrossFit& fit, const DataSet& data, int64_t max_answers,
                               Examples kept, bool fits_successions);

}  // namespace cogd
