#include "model/parameters/dynamics.h"

#include <cmath>

namespace cogd {

bool Dynamics::IsFinite() const {
  double sum = typical_pause + corrector.lowest.sum() + corrector.highest.sum();
  for (const auto& field : kRateFields<>) sum += rates.*field.member;
  for (const ConceptDynamics& own : concepts) sum += own.learning + own.forgetting;
  for (const Corrector::Network& network : corrector.networks) {
    for (const Corrector::Layer& layer : network) sum += layer.weights.sum() + layer.biases.sum();
  }
  return std::isfinite(sum);
}

}  // namespace cogd
