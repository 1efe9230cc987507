#pragma once

#include <span>
#include <vector>

#include "model/course/data_set.h"
#include "model/items/response_curve.h"

// The filling algorithm of the DCD paper's appendix B.2, for models that need every label.
namespace cogd {

// For each unlabelled exercise, the concepts of the five labelled ones on which its students most
// often had the same outcome (eq. 10). They come with their shares of the votes, most first.
// Throws std::runtime_error if no exercise has a label.
std::vector<std::vector<ConceptWeight>> VoteOnConcepts(const DataSet& data);

// Gives each unlabelled exercise the two concepts with the most votes.
std::vector<Labels> FillLabels(std::span<const Labels> labels,
                               std::span<const std::vector<ConceptWeight>> votes);

}  // namespace cogd
