#pragma once

#include <span>

#include <Eigen/Core>

#include "model/items/response_curve.h"

namespace cogd {

// The priors of Confidence's slope and bias. Lower means claim less while there are few labels to
// judge by, and smaller variances need more labels to move.
struct ConfidenceOptions {
  Gaussian slope = {0.85, 0.04};
  Gaussian bias = {-0.25, 0.5};
  // The slope is multiplied by this where logit p is positive, because even a guess that all
  // sources agree on can miss what a person chose. A lower share needs more right guesses for a
  // high claim.
  double upper_slope_share = 0.6;
};

// A guess at a hidden label.
struct CheckedGuess {
  double probability;  // What the sources gave their likeliest concept.
  bool is_right;
  double weight;
};

// Turns the probability p that the sources give their likeliest concept into the chance q that it
// is right. With both measured from 0 at a blind guess to 1 at certainty:
//
//  logit q = slope · logit p + bias
//
// It averages over all slopes and biases that the checked guesses allow, so few guesses never lead
// to a high claim.
class Confidence {
 public:
  Confidence(std::span<const CheckedGuess> guesses, int leaf_count,
             const ConfidenceOptions& options);

  // Gives the likeliest of the listed leaves its chance. All leaves keep their order, and with
  // those that are not listed they still sum to 1.
  void Apply(std::span<ConceptWeight> listed) const;

 private:
  double blind_chance_;
  Eigen::ArrayXd curve_;  // logit q at each whole number of logit p.
};

}  // namespace cogd
