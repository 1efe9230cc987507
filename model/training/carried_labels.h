#pragma once

#include <span>

#include "model/training/label_inference.h"

namespace cogd {

// The labels of a warm start. An exercise that `start` has seen keeps what was inferred for it, and
// a new one gets the vote of its neighbours in `graphs`. A vote is believed as far as it agrees
// with the model on the exercises that the model has.
InferredLabels CarryLabels(const Model& start, const Content& content,
                           std::span<const SparseRows> graphs);

}  // namespace cogd
