#pragma once

#include <span>
#include <vector>

#include "model/training/label_sources/concept_source.h"
#include "model/training/label_sources/content.h"
#include "model/training/label_sources/ridge.h"

namespace cogd {

struct ContentOptions {
  // The sources' default weights. Higher ones claim more on a course with few labels.
  double examples = 12;
  double chapter = 17;
  double text_cosine = 6.5;
  double containment = 2;
  double embedding_cosine = 10;
  // Text and embeddings say much the same, so where both exist the names get this share of their
  // weights. Their examples are less alike in any one way, and get this multiple of theirs.
  double name_share_when_both = 0.5;
  double example_ratio_when_both = 1.2;
  // With this many labels for each leaf, the first two sources have half their weights. With fewer,
  // the cosines take over, up to the next weight.
  double half_weight_labels = 0.1;
  double cosine_without_labels = 27;
  // How much of its usual cosine with embeddings a leaf is docked; see CosinesWithLeaves.
  double handicap_share = 0.3;
  RidgeOptions ridge;
};

// The sources that read the text and the embeddings, for those of the two that exist:
//
// - Names: the cosine with the leaf's text, how much of that text the exercise contains, and the
//   cosine with the leaf's embedding.
// - Examples: ridge regression from the labelled exercises on both kinds of feature together, with
//   each leaf as one more example.
// - Chapter: the same scores pooled over a leaf's siblings, which together have more examples.
class ContentSources {
 public:
  // `embeddings` are one of the content's two kinds. Both and `tree` must outlive this.
  ContentSources(const Content& content, const Features& embeddings, const ConceptTree& tree,
                 const ContentOptions& options);

  // What they say when they are shown these labels. Exercises that are not named may get no scores.
  std::vector<ConceptSource> Ask(std::span<const Labels> shown,
                                 std::span<const int> exercises) const;

 private:
  const Features& features() const;

  const Content* content_;
  const Features* embeddings_;
  const ConceptTree* tree_;
  ContentOptions options_;
  Features joined_;  // Empty unless there are both text and embeddings.
  std::vector<ConceptSource> names_;
  std::vector<double> weights_without_labels_;  // Of the names.
  std::vector<std::vector<int>> siblings_;      // The leaves of each parent.
  std::vector<int> families_;                   // By leaf: its place in `siblings_`.
};

}  // namespace cogd
