#pragma once

namespace cogd {

// The Gaussian prior on an exercise's discrimination a, and the bounds that a is kept within.
struct DiscriminationPrior {
  double mean = 1;
  // A wider prior lets exercises differ more, and lets those with few answers overfit.
  double variance = 0.3 * 0.3;
  // A lower bound above 0 keeps a right answer from ever counting against a student.
  double min = 0.15;
  // The upper bound limits how far a single answer can move a diagnosis.
  double max = 4;
};

}  // namespace cogd
