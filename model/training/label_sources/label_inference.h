#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/course/concept_scores.h"
#include "model/likelihood/response_curve.h"
#include "model/training/label_sources/label_folds.h"

namespace cogd {

// One opinion on which concepts the exercises test.
struct ConceptSource {
  // Log scores. The row of an exercise in a fold must not depend on that exercise's own labels.
  ConceptScores scores;
  double default_weight;  // What to believe while there are few labels to judge the source by.
};

struct WeighingOptions {
  // How firmly a source's weight stays at its default. A higher precision needs more labels to move
  // it, and is misled less by a few.
  double prior_precision = 4;
  // The most labelled exercises that the weights are fitted to. More cost time, and a few weights
  // do not need them.
  size_t max_labels = 2000;
  // The search ends after this many sweeps, or once a sweep moves the weights less than
  // `tolerance`.
  int max_sweeps = 30;
  double tolerance = 1e-3;
  // The largest change of a weight in the first sweep. Larger steps are quicker and can overshoot.
  double max_step = 0.5;
};

// The non-negative weights w under which softmax(Σ_s w_s scores_s) best predicts the labels in the
// folds. That silences a useless source, and it calibrates the probabilities.
std::vector<double> WeighSources(std::span<const ConceptSource> sources, const LabelFolds& folds,
                                 const WeighingOptions& options = {});

// Each exercise's likeliest concepts, by the weighed sources. Nothing can point to a concept that
// has no label, so such a concept gets only the small chance that the labels have missed it.
std::vector<std::vector<ConceptWeight>> InferConcepts(std::span<const ConceptSource> sources,
                                                      const LabelFolds& folds,
                                                      const WeighingOptions& options = {});

// How common each concept is among the labels, leaving out the exercise's own.
ConceptScores LabelFrequency(const LabelFolds& folds);

}  // namespace cogd
