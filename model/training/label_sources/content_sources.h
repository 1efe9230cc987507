#pragma once

#include <span>
#include <vector>

#include "model/training/label_sources/concept_source.h"
#include "model/training/label_sources/content.h"
#include "model/training/label_sources/ridge.h"

namespace cogd {

struct ContentOptions {
  // The default weights of the three sources. Higher ones claim more on a course with few labels.
  struct Weights {
    double examples;
    double chapter;
    double name;
  };
  Weights text = {12, 17, 13};
  Weights embeddings = {8, 10, 15};
  // Text and embeddings say much the same, so where both exist each gets this share of its weights.
  double share_when_both = 0.55;
  // With this many labels for each leaf, the first two sources have half their weights. With fewer,
  // the names take over.
  double half_weight_labels = 0.1;
  RidgeOptions ridge;
};

// Three sources from the text, and three from the embeddings, for those of the two that exist:
//
// - Examples: ridge regression from the labelled exercises, with each leaf as one more example.
// - Chapter: the same scores pooled over a leaf's siblings, which together have more examples.
// - Name: the cosine with the leaf's own text or embedding.
std::vector<ConceptSource> ContentSources(const Content& content, const ConceptTree& tree,
                                          std::span<const Labels> labels,
                                          const ContentOptions& options);

}  // namespace cogd
