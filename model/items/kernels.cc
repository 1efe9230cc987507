#include "model/items/kernels.h"

#include <cmath>
#include <numbers>

#include "model/course/vectorised.h"

namespace cogd {

COGD_VECTORISED
void ModerateEach(size_t count, const float* means, const float* variances, float* chances,
                  float* informations) {
  constexpr float kMaxLogit = 30;
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    const float kappa = 1 / sqrtf(1 + std::numbers::pi_v<float> / 8 * variances[i]);
    const float odds = expf(fminf(fmaxf(-kappa * means[i], -kMaxLogit), kMaxLogit));
    const float chance = fminf(1 / (1 + odds), 1);
    chances[i] = chance;
    informations[i] = kappa * odds * chance * chance;
  }
}

COGD_VECTORISED
void LogLossOfEach(size_t count, const float* scores, const float* chances, float* losses) {
  constexpr float kMinChance = 1e-6;
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    losses[i] = -scores[i] * logf(fmaxf(chances[i], kMinChance)) -
                (1 - scores[i]) * logf(fmaxf(1 - chances[i], kMinChance));
  }
}

}  // namespace cogd
