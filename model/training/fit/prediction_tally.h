#pragma once

#include <algorithm>

#include "model/items/logistic.h"
#include "model/parameters/training_record.h"

namespace cogd {

// Adds up, over one iteration, how well the answers were predicted.
class PredictionTally {
 public:
  void Add(const Eigen::ArrayXf& scores, const Eigen::ArrayXf& chances) {
    loss_ += LogLoss(scores, chances).cast<double>().sum();
    for (int i = 0; i < scores.size(); ++i) {
      const int bin = std::min(static_cast<int>(chances(i) * kBinCount), kBinCount - 1);
      sums_.col(bin) += Eigen::Array3d(1, chances(i), scores(i));
    }
  }

  void Add(const PredictionTally& other) {
    loss_ += other.loss_;
    sums_ += other.sums_;
  }

  void AppendTo(TrainingRecord& record) const {
    for (int bin = 0; bin < kBinCount; ++bin) {
      const Eigen::Array3d means = sums_.col(bin) / std::max(sums_(0, bin), 1.0);
      record.bins[bin] = {static_cast<int64_t>(sums_(0, bin)), means(1), means(2)};
    }
    record.losses.push_back(loss_ / sums_.row(0).sum());
  }

 private:
  static constexpr int kBinCount = std::tuple_size_v<decltype(TrainingRecord::bins)>;

  double loss_ = 0;
  // By bin: the number of answers, and the sums of their predicted and their real scores.
  Eigen::Array<double, 3, kBinCount> sums_ = decltype(sums_)::Zero();
};

}  // namespace cogd
