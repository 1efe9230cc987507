#pragma once

#include "model/parameters/dynamics.h"
#include "model/student/forecast.h"

namespace cogd {

// What the corrector reads of a forecast. The first input is the filter's own logit. Stored
// networks depend on the order and the meaning of the inputs, so new ones go last, and stored
// networks give them no weight.
Corrector::Inputs CorrectorInputs(const Forecast& forecast);

// Names the concepts of the last answer and of this one. Stored models depend on it.
uint64_t SuccessionKey(const Forecast& forecast);

// The expected score.
double CorrectedScore(const Corrector& corrector, const Forecast& forecast);

}  // namespace cogd
