#include "model/live/live_accuracy.h"

#include <algorithm>
#include <cmath>

namespace cogd {
namespace {

double LossOf(double forecast, double score) {
  constexpr double kMinChance = 1e-9;
  return -score * std::log(std::max(forecast, kMinChance)) -
         (1 - score) * std::log(std::max(1 - forecast, kMinChance));
}

void AddToMean(double& mean, double value, int64_t count) {
  mean += (value - mean) / static_cast<double>(count);
}

}  // namespace

void LiveAccuracy::Add(double forecast, double score) {
  AddToMean(mean_loss_, LossOf(forecast, score), ++answers_);
  AddToMean(mean_score_, score, answers_);
  const auto tenth = static_cast<size_t>(forecast * static_cast<double>(bins_.size()));
  CalibrationBin& bin = bins_[std::min(tenth, bins_.size() - 1)];
  AddToMean(bin.predicted, forecast, ++bin.answers);
  AddToMean(bin.observed, score, bin.answers);
}

double LiveAccuracy::log_loss() const { return mean_loss_; }

double LiveAccuracy::constant_log_loss() const { return LossOf(mean_score_, mean_score_); }

double LiveAccuracy::calibration_error() const {
  double sum = 0;
  for (const CalibrationBin& bin : bins_) {
    sum += static_cast<double>(bin.answers) * std::abs(bin.predicted - bin.observed);
  }
  return sum / static_cast<double>(std::max<int64_t>(answers_, 1));
}

}  // namespace cogd
