#pragma once

#include <cstddef>

// The loops behind logistic.h's functions on arrays. Their file is compiled with -ffast-math, which
// lets it call the C library's vector exp and log, so it shares no inline code with other files.
namespace cogd {

void ModerateEach(size_t count, const float* means, const float* variances, float* chances,
                  float* informations);

void LogLossOfEach(size_t count, const float* scores, const float* chances, float* losses);

}  // namespace cogd
