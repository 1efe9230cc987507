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

COGD_VECTORISED
void AddMatrixProduct(size_t rows, size_t columns, const float* matrix, const float* inputs,
                      float* outputs) {
  // A block of sums stays in registers while the columns go by.
  constexpr size_t kBlock = 32;
  size_t first = 0;
  for (; first + kBlock <= rows; first += kBlock) {
    float sums[kBlock] = {};  // NOLINT(modernize-avoid-c-arrays): std::array is inline code.
    for (size_t column = 0; column < columns; ++column) {
#pragma GCC unroll 32
      for (size_t i = 0; i < kBlock; ++i)
        sums[i] += matrix[column * rows + first + i] * inputs[column];
    }
    for (size_t i = 0; i < kBlock; ++i) outputs[first + i] += sums[i];
  }
  for (; first < rows; ++first) {
    for (size_t column = 0; column < columns; ++column) {
      outputs[first] += matrix[column * rows + first] * inputs[column];
    }
  }
}

COGD_VECTORISED
void StepLstm(size_t units, const float* gates, float* cells, float* outputs) {
  constexpr float kMaxLogit = 30;
  const auto sigmoid = [](float logit) __attribute__((always_inline)) {
    return 1 / (1 + expf(fminf(fmaxf(-logit, -kMaxLogit), kMaxLogit)));
  };
#pragma omp simd
  for (size_t i = 0; i < units; ++i) {
    cells[i] = sigmoid(gates[units + i]) * cells[i] +
               sigmoid(gates[i]) * (2 * sigmoid(2 * gates[2 * units + i]) - 1);
    outputs[i] = sigmoid(gates[3 * units + i]) * (2 * sigmoid(2 * cells[i]) - 1);
  }
}

}  // namespace cogd
