#pragma once

#include "model/parameters/model.h"

namespace cogd {

// Gives `model`, which has a tree of its own, the trained model's population, typical exercises and
// dynamics. A new leaf is taken to be like the trained leaves nearest to it in the tree.
void CarryOverToTree(const Model& trained, Model& model);

}  // namespace cogd
