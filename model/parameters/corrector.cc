#include "model/parameters/corrector.h"

#include <cmath>

namespace cogd {

// A sum is finite only if all of its terms are.
bool Corrector::IsFinite() const {
  double sum = lowest.sum() + highest.sum() + centre.sum() + scale.sum() + weight + answers;
  for (const auto& [key, offset] : successions) sum += offset;
  for (const auto& [layers, gates, concept_embeddings] : networks) {
    for (const Layer& layer : layers) sum += layer.weights.sum() + layer.biases.sum();
    sum += gates.weights.sum() + gates.biases.sum();
    for (const Eigen::VectorXf& embedding : concept_embeddings) sum += embedding.sum();
  }
  return std::isfinite(sum);
}

}  // namespace cogd
