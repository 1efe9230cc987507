#pragma once

#include <span>

#include "model/course/concept_scores.h"
#include "model/course/labels.h"
#include "model/course/sparse_rows.h"
#include "model/training/label_sources/exercise_graphs.h"

namespace cogd {

// Spreads the given labels along a normalised graph over the exercises, and returns the log of
// each exercise's share in each concept. The graph knows nothing of a concept that has no label in
// it, so that gets an even share.
ConceptScores GraphPrior(const SparseRows& graph, std::span<const Labels> labels, int leaf_count,
                         const GraphOptions& options = {});

}  // namespace cogd
