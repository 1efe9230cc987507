#pragma once

#include <span>

#include "model/parameters/dynamics.h"
#include "model/student/observation.h"

namespace cogd {

// One student's answers, earliest first.
using AnswerSequence = std::span<const Observation>;

// One Levenberg-Marquardt step on the `free` rates, for the likelihood of each answer given the
// earlier ones. A weak prior holds them near their defaults. The result does not depend on the
// number of threads.
void StepRates(Dynamics& dynamics, std::span<const RateField> free,
               std::span<const AnswerSequence> students);

}  // namespace cogd
