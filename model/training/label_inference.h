#pragma once

#include <span>
#include <vector>

#include "model/concept_scores.h"
#include "model/response_curve.h"
#include "model/training/label_folds.h"

namespace cogd {

// One opinion on which concepts the exercises test.
struct ConceptSource {
  // Log scores. The row of an exercise in a fold must not depend on that exercise's own labels.
  ConceptScores scores;
  double default_weight;  // What to believe while there are few labels to judge the source by.
};

// The non-negative weights w under which softmax(Σ_s w_s scores_s) best predicts the labels in the
// folds. That silences a useless source, and it calibrates the probabilities.
std::vector<double> WeighSources(std::span<const ConceptSource> sources, const LabelFolds& folds);

// Each exercise's likeliest concepts, by the weighed sources. Nothing can point to a concept that
// has no label, so such a concept gets only the small chance that the labels have missed it.
std::vector<std::vector<ConceptWeight>> InferConcepts(std::span<const ConceptSource> sources,
                                                      const LabelFolds& folds);

// How common each concept is among the labels, leaving out the exercise's own.
ConceptScores LabelFrequency(const LabelFolds& folds);

}  // namespace cogd
