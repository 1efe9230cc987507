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
// site that it has on arrival.
std::vector<double> PredictForward(const Model& model, std::span<const Observation> observations);

}  // namespace cogd
