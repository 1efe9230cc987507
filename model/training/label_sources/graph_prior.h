#pragma once

#include "model/course/concept_scores.h"
#include "model/course/sparse_rows.h"
#include "model/training/label_sources/exercise_graphs.h"
#include "model/training/label_sources/label_folds.h"

namespace cogd {

// Spreads the given labels along a normalised graph over the exercises, and returns the log of
// each exercise's share in each concept. An exercise in a fold is scored with that fold hidden,
// so its score shows how well the graph predicts a label that it has not seen.
ConceptScores GraphPrior(const SparseRows& graph, const LabelFolds& folds,
                         const GraphOptions& options = {});

}  // namespace cogd
