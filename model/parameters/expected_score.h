#pragma once

#include "model/parameters/model.h"

namespace cogd {

// How far authors' difficulties are believed to lie from the true ones, as a variance in logits.
// A lower one trusts authors more on a course with few answers.
inline constexpr double kAuthorsErrorVariance = 0.25;

// The difficulty with which the model's new students would have this mean score on the curve.
double DifficultyForScore(const Model& model, ResponseCurve curve, double mean_score);

}  // namespace cogd
