#pragma once

#include <cstddef>

// The loops behind logistic.h's functions on arrays, and the corrector's. Their file is compiled
// with -ffast-math, which lets it call the C library's vector exp and log, so it shares no inline
// code with other files.
namespace cogd {

void ModerateEach(size_t count, const float* means, const float* variances, float* chances,
                  float* informations);

void LogLossOfEach(size_t count, const float* scores, const float* chances, float* losses);

// Adds to `outputs` the product of `inputs` and a matrix, which is stored by columns.
void AddMatrixProduct(size_t rows, size_t columns, const float* matrix, const float* inputs,
                      float* outputs);

// One step of an LSTM. `gates` has the logits of the input, forget, cell and output gates in turn.
void StepLstm(size_t units, const float* gates, float* cells, float* outputs);

}  // namespace cogd
