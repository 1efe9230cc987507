#pragma once

#include "model/course/data_set.h"
#include "model/parameters/model.h"

namespace cogd {

ColdStart DescribeColdStart(const DataSet& data);

// Whether a training on `data` may start from this model and keep its inferred labels. It may if
// only answers and exercises without text were added, and neither has grown by more than a quarter
// since the labels were inferred. `encoder` is the one that reads the texts now, or 0.
bool CanStartFrom(const Model& model, const DataSet& data, uint64_t encoder = 0);

// What a training that cannot start from `model` may still take over: a model without exercises,
// which has only its rates.
Model RatesAlone(const Model& model);

}  // namespace cogd
