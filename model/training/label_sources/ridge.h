#pragma once

#include <functional>
#include <span>
#include <vector>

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

// Gets one document's predictions for some consecutive targets. Calls never overlap, and come in no
// fixed order.
using TakePredictions = std::function<void(int document, int first_target, std::span<const float>)>;

// X W for some documents, where W minimises |X W - Y|² + λ |W|² on the examples.
void PredictByRidge(const Features& features, std::span<const int> documents,
                    const Examples& examples, const RidgeOptions& options,
                    const TakePredictions& take);

// X W with W = Xᵀ Y: each example's targets, weighted by its cosine with the document.
void PredictBySimilarity(const Features& features, std::span<const int> documents,
                         const Examples& examples, const TakePredictions& take);

// The same, weighted by the share of the example that the document contains. Unlike a cosine, that
// does not fall as the document grows longer.
void PredictByContainment(const Features& features, std::span<const int> documents,
                          const Examples& examples, const TakePredictions& take);

// 0, 1, 2... up to `count`.
std::vector<int> FirstDocuments(int count);

}  // namespace cogd
