#pragma once

#include <span>
#include <vector>

#include "model/items/quadratic.h"
#include "model/student/observation.h"

// Fits the rates to the likelihood of each answer given the earlier ones. A weak prior holds them
// near where they start. They are measured in units in which 1 is a large step: the logarithm or,
// for a rate that may be negative, a quarter of a logit. No result depends on the number of
// threads.
namespace cogd {

// One student's answers, earliest first.
using AnswerSequence = std::span<const Observation>;

// Which rates are fitted, and the course's earlier ones, if it has any. The prior then holds them
// near those, and more firmly, so that rates which the answers hardly decide do not swing.
struct FreeRates {
  std::vector<RateKind> kinds;
  Rates earlier;
};

// The free ones are at the mean of their prior, and the others do nothing.
Rates StartingRates(const FreeRates& free);

// Of the log posterior, by the units of each free rate.
Quadratic<kJetSize> RateEvidence(const Model& model, const FreeRates& free,
                                 std::span<const AnswerSequence> students);

// One Levenberg-Marquardt step on the model's free rates.
void StepRates(Model& model, const FreeRates& free, std::span<const AnswerSequence> students);

}  // namespace cogd
