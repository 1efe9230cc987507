#pragma once

#include "model/parameters/model.h"

namespace cogd {

// What is believed of a course before any answer. It has no exercises; Relabel adds them.
Model PriorModel(const ConceptTree& tree);

}  // namespace cogd
