#pragma once

#include "model/parameters/model.h"

namespace cogd {

// The model with its population, typical exercises and dynamics on another tree, but its exercises
// as they were. A new leaf is taken to be like the trained leaves nearest to it in the tree.
Model CarryOverToTree(const Model& trained, const ConceptTree& tree);

}  // namespace cogd
