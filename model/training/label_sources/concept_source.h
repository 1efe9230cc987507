#pragma once

#include "model/course/concept_scores.h"
#include "model/course/sparse_rows.h"

namespace cogd {

// One opinion on which concepts the exercises test.
struct ConceptSource {
  // Log scores by exercise and leaf. What is not listed is 0, and so are the rows after the last.
  SparseRows scores;
  double default_weight = 0;  // What to believe while there are few labels to judge the source by.
};

// Each row's highest scores, less the highest of those that are left out. A source then takes the
// same memory for any size of tree, and says only that the rest are unlikely.
SparseRows Shortlist(const ConceptScores& scores);

}  // namespace cogd
