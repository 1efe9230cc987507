#pragma once

#include "model/parameters/model.h"

namespace cogd {

// The difficulty with which the model's new students would have this mean score on the curve.
double DifficultyForScore(const Model& model, ResponseCurve curve, double mean_score);

}  // namespace cogd
