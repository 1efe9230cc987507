#pragma once

#include <algorithm>
#include <cstddef>

#include "model/items/logistic.h"
#include "model/parameters/training_record.h"

namespace cogd {

// Adds up, over one iteration, how well the answers were predicted.
class PredictionTally {
 public:
  void Add(const Eigen::ArrayXf& scores, const Eigen::ArrayXf& chances) {
    loss_ += LogLoss(scores, chances).cast<double>().sum();
    for (int i = 0; i < scores.size(); ++i) {
      const auto bin = static_cast<size_t>(chances(i) * static_cast<float>(sums_.size()));
      AddTo(std::min(bin, sums_.size() - 1), {1, chances(i), scores(i)});
    }
  }

  void Add(const PredictionTally& other) {
    loss_ += other.loss_;
    for (size_t bin = 0; bin < sums_.size(); ++bin) AddTo(bin, other.sums_[bin]);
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
  void AddTo(size_t bin, const CalibrationBin& more) {
    CalibrationBin& sum = sums_[bin];
    sum = {sum.answers + more.answers, sum.predicted + more.predicted,
           sum.observed + more.observed};
  }

  double loss_ = 0;
  decltype(TrainingRecord::bins) sums_ = {};
};

}  // namespace cogd
