#pragma once

#include <Eigen/Core>

#include "model/student/correction.h"

namespace cogd {

// Lets a corrector go on learning between trainings. A Kalman filter follows the weights of its
// linear term. A corrector without networks stays as it is.
class LiveCorrector {
 public:
  explicit LiveCorrector(Corrector trained) : corrector_(std::move(trained)) {
    if (corrector_.networks.empty()) return;
    // Before any answer, an input's whole range is worth about a tenth of a logit.
    constexpr double kRangeVariance = 0.0125;
    constexpr double kMinRange = 0.05;
    constexpr double kBiasVariance = 0.0005;
    const auto ranges = (corrector_.highest - corrector_.lowest).cast<double>().cwiseMax(kMinRange);
    covariance_.setZero(kSize, kSize);
    covariance_.diagonal() << kRangeVariance / ranges.array().square(), kBiasVariance;
  }

  // `expected` is what corrector() made of the forecast.
  void Learn(const Forecast& forecast, double expected, double score) {
    if (corrector_.networks.empty()) return;
    const Corrector::Inputs middle = (corrector_.lowest + corrector_.highest) / 2;
    Weights inputs;
    inputs << (ClampedInputs(corrector_, forecast, LogitInSuccession(corrector_, forecast)) -
               middle)
                  .cast<double>(),
        1;
    const Weights link = covariance_ * inputs;
    const double information = expected * (1 - expected);
    const double share = 1 / (1 + information * inputs.dot(link));
    weights_ += share * (score - expected) * link;
    covariance_.noalias() -= link * (share * information * link).transpose();

    auto& [weights, bias] = corrector_.live;
    weights = weights_.head<Corrector::kInputCount>().cast<float>();
    bias = static_cast<float>(weights_(kSize - 1)) - weights.dot(middle);
  }

  const Corrector& corrector() const { return corrector_; }

 private:
  static constexpr int kSize = Corrector::kInputCount + 1;
  using Weights = Eigen::Matrix<double, kSize, 1>;

  Corrector corrector_;
  Weights weights_ = Weights::Zero();
  Eigen::MatrixXd covariance_;
};

}  // namespace cogd
