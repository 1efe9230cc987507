#pragma once

#include <span>
#include <vector>

#include "model/parameters/model.h"
#include "model/student/observation.h"

namespace cogd {

// The expected score of each of a student's answers, from the earlier ones alone.
//
// Where ability changes, these are exactly a Predictor's. Where it stands still, a Predictor would
// need a new fit for every answer, so the answers are taken in one at a time instead, each with the
// site that it has on arrival. That differs from the full fit by about 0.01.
std::vector<double> PredictForward(const Model& model, std::span<const Observation> observations);

}  // namespace cogd
