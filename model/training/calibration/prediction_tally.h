#pragma once

#include <algorithm>
#include <cstddef>

#include "model/likelihood/logistic.h"
#include "model/parameters/training_record.h"

namespace cogd {

// Adds up, over one iteration, how well the answers were predicted.
class PredictionTally {
 public:
  void Add(double score, double chance) {
    loss_ += LogLoss(score, chance);
    const auto bin = static_cast<size_t>(chance * static_cast<double>(sums_.size()));
    CalibrationBin& sum = sums_[std::min(bin, sums_.size() - 1)];
    sum = {sum.answers + 1, sum.predicted + chance, sum.observed + score};
  }

  void AppendTo(TrainingRecord& record) const {
    double answers = 0;
    for (size_t bin = 0; bin < sums_.size(); ++bin) {
      const CalibrationBin& sum = sums_[bin];
      const double count = std::max(static_cast<double>(sum.answers), 1.0);
      record.bins[bin] = {sum.answers, sum.predicted / count, sum.observed / count};
      answers += static_cast<double>(sum.answers);
    }
    record.losses.push_back(loss_ / answers);
  }

 private:
  double loss_ = 0;
  decltype(TrainingRecord::bins) sums_ = {};
};

}  // namespace cogd
