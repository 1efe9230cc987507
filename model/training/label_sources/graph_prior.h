#pragma once

#include <span>

#include "model/course/labels.h"
#include "model/course/sparse_rows.h"
#include "model/training/label_sources/concept_source.h"
#include "model/training/label_sources/exercise_graphs.h"

namespace cogd {

// Spreads the given labels along a normalised graph over the exercises. A score is the log of the
// exercise's share in the concept. The graph knows nothing of a concept that has no label in it, so
// that gets an even share. A concept spreads only as far as it matters, so more concepts cost
// little more time.
ConceptSource GraphPrior(const SparseRows& graph, std::span<const Labels> labels, int leaf_count,
                         const GraphOptions& options = {});

}  // namespace cogd
