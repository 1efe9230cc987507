#pragma once

#include <span>
#include <vector>

#include "model/course/concept_scores.h"
#include "model/course/sparse_rows.h"
#include "model/text/features.h"

// Linear predictions from documents' features. Time is linear in the documents, the examples and
// the targets, and the result does not depend on the number of threads.
namespace cogd {

struct RidgeOptions {
  // λ. A higher penalty trusts a single example less.
  float penalty = 0.4;
  // Passes over the examples. Time grows in proportion, and more come nearer the exact solution.
  int passes = 6;
};

// Documents whose targets are known.
struct Examples {
  std::vector<int> documents;
  SparseRows targets;  // A row for each of `documents`.
  int target_count = 0;

  void Add(int document, std::span<const Entry> own_targets) {
    documents.push_back(document);
    targets.AddRow(own_targets);
  }
};

// X W for the first `row_count` documents, where W minimises |X W - Y|² + λ |W|² on the examples.
ConceptScores PredictByRidge(const Features& features, int row_count, const Examples& examples,
                             const RidgeOptions& options);

// X W with W = Xᵀ Y: each example's targets, weighted by its cosine with the document.
ConceptScores PredictBySimilarity(const Features& features, int row_count,
                                  const Examples& examples);

}  // namespace cogd
