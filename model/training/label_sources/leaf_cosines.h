#pragma once

#include <memory>

#include "model/training/label_sources/ridge.h"

namespace cogd {

// A source's scores for the exercises: the cosine with each leaf, less a share
// of that leaf's cosine with its nearest exercises. A leaf with a vague name is near everything,
// and would otherwise take the exercises of the others.
std::shared_ptr<const SparseRows> CosinesWithLeaves(const Features& features, int exercise_count,
                                                    const Examples& leaves, double share);

}  // namespace cogd
