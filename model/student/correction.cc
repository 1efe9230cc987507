#include "model/student/correction.h"

#include <algorithm>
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

uint64_t SuccessionKey(const Forecast& forecast) {
  constexpr uint64_t kLargePrime = 0x100000001b3;
  uint64_t key = 0;
  for (const ResponseCurve* curve : {forecast.last_curve, forecast.curve}) {
    const double most = std::ranges::max(curve->relevance, {}, &ConceptWeight::weight).weight;
    for (const auto& [dimension, weight] : curve->relevance) {
      if (weight == most) key = (key + dimension + 1) * kLargePrime;
    }
    key *= kLargePrime;
  }
  return key;
}

double CorrectedScore(const Corrector& corrector, const Forecast& forecast) {
  double logit = forecast.ScoreLogit();
  if (const auto& successions = corrector.successions; !successions.empty()) {
    const uint64_t key = SuccessionKey(forecast);
    const auto found = std::ranges::lower_bound(successions, key, {}, &Corrector::Succession::key);
    if (found != successions.end() && found->key == key) logit += found->offset;
  }
  if (corrector.networks.empty()) return Sigmoid(logit);
  Corrector::Inputs inputs = CorrectorInputs(forecast);
  inputs(0) = static_cast<float>(logit);
  inputs = inputs.cwiseMax(corrector.lowest).cwiseMin(corrector.highest);
  for (const Corrector::Network& network : corrector.networks) logit += Evaluate(network, inputs);
  return Sigmoid(logit);
}

}  // namespace cogd
