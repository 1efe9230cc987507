#pragma once

#include "model/evaluation/simulated_bank.h"
#include "model/evaluation/simulation.h"

namespace cogd {

// Fills in the responses and the truth of a course whose students learn and forget. Their rules,
// which docs/evaluation.md describes, are deliberately not those of cogd's model.
void AddLearners(const SimulationOptions& options, const SimulatedBank& bank, Random& random,
                 SimulatedCourse& course);

}  // namespace cogd
