#pragma once

#include <cstdint>
#include <vector>

#include "model/data_set.h"
#include "model/model.h"

namespace cogd {

// Finds what the calibrated model leaves unexplained and exercises share across concepts: a format
// that suits some students, say. It factorises the errors of the model's predictions,
//
//   logit = (the model's, without this answer) + v · φ        φ ~ N(0, I),  v ~ N(0, τ I)
//
// by mean-field variational Bayes. That overstates v on a short test, so v is then scaled, down to
// nothing if need be, by how well it predicts students who were left out. Returns v by exercise.
// The result does not depend on the number of threads.
std::vector<Style> FitStyles(const Model& model, const DataSet& data, uint64_t seed);

}  // namespace cogd
