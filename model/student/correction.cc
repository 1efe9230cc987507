#include "model/student/correction.h"

#include <cmath>

#include "model/items/logistic.h"

namespace cogd {
namespace {

constexpr int kInputsOfResults = 8;

Eigen::Matrix<double, kInputsOfResults, 1> InputsOf(const RecentResults& results) {
  return {std::log1p(results.successes),
          std::log1p(results.count - results.successes),
          results.last,
          results.second_last,
          results.quick_mean,
          results.slow_mean,
          results.last_error,
          results.mean_error};
}

float Evaluate(const Corrector::Network& network, Eigen::VectorXf values) {
  for (const Corrector::Layer& layer : network) {
    values = layer.weights * values + layer.biases;
    if (&layer != &network.back()) values = values.cwiseMax(0);
  }
  return values(0);
}

}  // namespace

Corrector::Inputs CorrectorInputs(const Forecast& forecast) {
  const ResponseCurve& curve = *forecast.curve;
  const ResponseCurve& last = *forecast.last_curve;
  Eigen::Matrix<double, Corrector::kInputCount, 1> inputs;
  inputs << forecast.ScoreLogit(), Kappa(forecast.logit.variance), curve.discrimination,
      curve.difficulty, std::sqrt(curve.difficulty_variance), std::sqrt(forecast.shared_variance),
      forecast.drift, forecast.form, forecast.lasting, forecast.fresh, forecast.memory.mean,
      forecast.memory.variance, forecast.style,
      Eigen::Matrix<double, kStyleCount, 1>::Map(curve.style.data()), last.difficulty,
      std::sqrt(last.difficulty_variance), last.carry_over, curve.carry_over, forecast.practice,
      forecast.concept_gap.answers, forecast.concept_gap.pause, forecast.concept_gap.absence,
      forecast.exercise_gap.answers, forecast.exercise_gap.pause, std::log1p(forecast.pause),
      std::log1p(forecast.last_pause), std::log1p(forecast.exercise_span),
      InputsOf(forecast.overall), InputsOf(forecast.in_concept), InputsOf(forecast.at_exercise);
  return inputs.cast<float>();
}

double CorrectedScore(const Corrector& corrector, const Forecast& forecast) {
  double logit = forecast.ScoreLogit();
  if (corrector.networks.empty()) return Sigmoid(logit);
  const Corrector::Inputs inputs =
      CorrectorInputs(forecast).cwiseMax(corrector.lowest).cwiseMin(corrector.highest);
  for (const Corrector::Network& network : corrector.networks) logit += Evaluate(network, inputs);
  return Sigmoid(logit);
}

}  // namespace cogd
