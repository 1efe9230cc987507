#pragma once

#include <vector>

#include "model/course/data_set.h"
#include "model/parameters/model.h"

namespace cogd {

struct FittedBank {
  std::vector<BankEntry> entries;  // By exercise of the data set.
  BankSummary summary;             // It has a `theta` if an anchor was answered.
};

bool HasAnsweredAnchor(const DataSet& data);

// Calibrates the answered exercises on one overall ability, by marginal maximum likelihood (Bock
// and Aitkin, 1981) with weak priors. Anchors set the scale. Without any, the students have a mean
// of 0 and a variance of 1. Each form of an exam has a population of its own.
//
// `shapes` has each exercise's guess and family. `start` is an earlier model of the course, or
// null. The result does not depend on the number of threads.
FittedBank FitBank(const DataSet& data, const Model& shapes, const Model* start);

}  // namespace cogd
