#pragma once

#include <span>
#include <vector>

#include "model/student/observation.h"

// Where ability stands still, nothing tells skill from the memory of a solution. A student's
// attempts at one exercise then weigh as much as one answer, whose score is their mean.
namespace cogd {

// One observation for each exercise, in the order of the first attempts, if the model pools them.
std::vector<Observation> PoolRepeats(const Model& model, std::span<const Observation> observations);

}  // namespace cogd
