#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/course/labels.h"
#include "model/likelihood/response_curve.h"

namespace cogd {

// From a probability for each leaf: the few likeliest leaves that are not ruled out, likeliest
// first, with their probabilities given that the ruled-out ones are false.
std::vector<ConceptWeight> LikeliestConcepts(Eigen::VectorXd probabilities,
                                             std::span<const int> ruled_out);

// An exercise's r. Given labels share it evenly. Without any, each concept that stands out among
// `inferred` gets its probability, and the general dimension gets the doubt that is left.
Relevance RelevanceOf(const Labels& labels, std::span<const ConceptWeight> inferred,
                      int leaf_count);

}  // namespace cogd
