#pragma once

#include <array>
#include <cstdint>

#include "model/parameters/training_record.h"

namespace cogd {

// How well answers were forecast, each before it was known.
class LiveAccuracy {
 public:
  void Add(double forecast, double score);

  int64_t answers() const { return answers_; }
  // These are means over the answers, or 0 if there are none.
  double log_loss() const;
  // Of the best constant forecast, which is their mean score.
  double constant_log_loss() const;
  // The distance between forecasts and scores, within each tenth of the range of forecasts.
  double calibration_error() const;
  const std::array<CalibrationBin, 10>& bins() const { return bins_; }

 private:
  int64_t answers_ = 0;
  double mean_loss_ = 0;
  double mean_score_ = 0;
  std::array<CalibrationBin, 10> bins_ = {};
};

}  // namespace cogd
