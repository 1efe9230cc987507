#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/items/response_curve.h"
#include "model/labelling/label_folds.h"
#include "model/training/label_sources/confidence.h"
#include "model/training/label_sources/source_scores.h"

namespace cogd {

struct WeighingOptions {
  // The prior standard deviation of a weight is this share of its default, plus the next number. A
  // smaller one needs more labels to move the weight, and is misled less by a few.
  double relative_deviation = 0.35;
  double min_deviation = 0.35;
  // The search ends after this many steps, or once a step gains less than `tolerance` nats.
  int max_steps = 20;
  double tolerance = 0.01;
  // Guesses are checked with weights that were fitted to the other parts of the labels. More parts
  // cost time.
  int check_parts = 5;
  ConfidenceOptions confidence;
};

// A hidden label, with the scores of sources that did not see it.
struct Check {
  const SourceScores* source_scores;
  HiddenExercise hidden;
  std::span<const int> true_leaves;
};

struct Weighing {
  Eigen::VectorXd weights;  // By source.
  Confidence confidence;

  // The exercise's likeliest concepts, with the chances that they are right.
  std::vector<ConceptWeight> Infer(const SourceScores& source_scores, int exercise,
                                   std::span<const int> ruled_out) const;
};

// Finds the non-negative weights that best predict the hidden labels, which silences a useless
// source, and how often the likeliest concept is then right.
Weighing WeighSources(std::span<const Check> checks, const Eigen::VectorXd& default_weights,
                      int leaf_count, const WeighingOptions& options = {});

}  // namespace cogd
