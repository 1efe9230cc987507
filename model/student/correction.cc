#include "model/student/correction.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/items/kernels.h"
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

Eigen::VectorXf Apply(const Corrector::Layer& layer, const Eigen::VectorXf& inputs) {
  Eigen::VectorXf outputs = layer.biases;
  AddMatrixProduct(outputs.size(), inputs.size(), layer.weights.data(), inputs.data(),
                   outputs.data());
  return outputs;
}

// `start` is where the network's part of an exercise's own embedding starts.
void Embed(const Corrector::Network& network, const ResponseCurve& curve, Eigen::Index start,
           Eigen::Ref<Eigen::VectorXf> embedding) {
  if (embedding.size() == 0) return;
  embedding = network.concept_embeddings[MainDimension(curve)];
  if (curve.embedding.empty()) return;
  embedding += Eigen::VectorXf::Map(&curve.embedding[start], embedding.size());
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

double LogitInSuccession(const Corrector& corrector, const Forecast& forecast) {
  const double logit = forecast.ScoreLogit();
  const auto& successions = corrector.successions;
  if (successions.empty()) return logit;
  const uint64_t key = SuccessionKey(forecast);
  const auto found = std::ranges::lower_bound(successions, key, {}, &Corrector::Succession::key);
  return found != successions.end() && found->key == key ? logit + found->offset : logit;
}

Corrector::Inputs ClampedInputs(const Corrector& corrector, const Forecast& forecast,
                                double logit) {
  Corrector::Inputs inputs = CorrectorInputs(forecast);
  inputs(0) = static_cast<float>(logit);
  return inputs.cwiseMax(corrector.lowest).cwiseMin(corrector.highest);
}

int MainDimension(const ResponseCurve& curve) {
  return std::ranges::max(curve.relevance, {}, &ConceptWeight::weight).dimension;
}

void CorrectorState::Step(const Corrector& corrector, const Forecast& forecast,
                          const Corrector::Inputs& inputs, const auto& use) {
  constexpr int kInputCount = Corrector::kInputCount;
  Eigen::Index remembered = 0;
  Eigen::Index embedded = 0;
  for (const Corrector::Network& network : corrector.networks) {
    const Eigen::Index units = network.units();
    const Eigen::Index size = network.embedding_size();
    if (memory_.size() == remembered) {
      memory_.conservativeResizeLike(Eigen::VectorXf::Zero(remembered + 2 * units));
    }
    auto output = memory_.segment(remembered, units);
    Eigen::VectorXf values(network.input_count());
    values.head<kInputCount>() = (inputs - corrector.centre).cwiseProduct(corrector.scale);
    Embed(network, *forecast.curve, embedded, values.segment(kInputCount, size));
    Embed(network, *forecast.last_curve, embedded, values.segment(kInputCount + size, size));
    values.segment(kInputCount + size, size) *= values(Corrector::kLastErrorInput);
    values.tail(units) = output;
    StepLstm(units, Apply(network.gates, values).data(), output.data() + units, output.data());
    values.tail(units) = output;
    use(network, std::move(values));
    remembered += 2 * units;
    embedded += size;
  }
}

double CorrectorState::Take(const Corrector& corrector, const Forecast& forecast) {
  double logit = LogitInSuccession(corrector, forecast);
  if (corrector.networks.empty()) return Sigmoid(logit);
  const Corrector::Inputs inputs = ClampedInputs(corrector, forecast, logit);
  Step(corrector, forecast, inputs, [&](const Corrector::Network& network, Eigen::VectorXf values) {
    for (const Corrector::Layer& layer : network.layers) {
      values = Apply(layer, values);
      if (&layer != &network.layers.back()) values = values.cwiseMax(0);
    }
    logit += corrector.weight * values(0);
  });
  return Sigmoid(logit + corrector.live.weights.dot(inputs) + corrector.live.bias);
}

void CorrectorState::Add(const Corrector& corrector, const Forecast& forecast) {
  if (corrector.networks.empty()) return;
  Step(corrector, forecast,
       ClampedInputs(corrector, forecast, LogitInSuccession(corrector, forecast)),
       [](const Corrector::Network&, const Eigen::VectorXf&) {});
}

}  // namespace cogd
