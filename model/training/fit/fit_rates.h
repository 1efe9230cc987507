#pragma once

#include <initializer_list>
#include <span>

#include "model/items/quadratic.h"
#include "model/student/observation.h"

// Fits the rates to the likelihood of each answer given the earlier ones. A weak prior holds them
// near where they start. They are measured in units in which 1 is a large step: the logarithm or,
// for a rate that may be negative, a quarter of a logit. No result depends on the number of
// threads.
namespace cogd {

// One student's answers, earliest first.
using AnswerSequence = std::span<const Observation>;
using RateKinds = std::initializer_list<RateKind>;

// Those of these kinds are where fitting starts, and the others do nothing.
Rates StartingRates(RateKinds kinds);

// Of the log posterior, by the units of each rate of these kinds.
Quadratic<kJetSize> RateEvidence(const Model& model, RateKinds free,
                                 std::span<const AnswerSequence> students);

// One Levenberg-Marquardt step on the model's rates of these kinds.
void StepRates(Model& model, RateKinds free, std::span<const AnswerSequence> students);

}  // namespace cogd
