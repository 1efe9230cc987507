#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/course/labels.h"
#include "model/items/response_curve.h"

namespace cogd {

// The few likeliest leaves that are not ruled out, likeliest first, with their probabilities given
// that the ruled-out ones are false. What the listed leaves' probabilities leave over is spread
// evenly among the others. Both the list and `ruled_out` name a leaf at most once.
std::vector<ConceptWeight> LikeliestConcepts(std::vector<ConceptWeight> listed, int leaf_count,
                                             std::span<const int> ruled_out);

// The same, from a number for each leaf that is in proportion to its probability.
std::vector<ConceptWeight> LikeliestConcepts(const Eigen::VectorXd& odds,
                                             std::span<const int> ruled_out);

// An exercise's r. Given labels share it evenly. Without any, each concept that stands out among
// `inferred` gets its probability beyond chance, and the general dimension gets what is left.
Relevance RelevanceOf(const Labels& labels, std::span<const ConceptWeight> inferred,
                      int leaf_count);

}  // namespace cogd
