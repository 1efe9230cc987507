#pragma once

#include <span>
#include <vector>

#include "model/student/diagnosis.h"

namespace cogd {

// A leaf concept whose proficiency was at or above the threshold after one of the student's answers
// to it.
struct MasteredConcept {
  int node;
  // When the proficiency last fell below the threshold or, if it is above it, when it will fall
  // without more practice. Empty if that is over ten years away, or if the answers have no times.
  AsOf fade_time;
};

// In the order of the tree. Where ability stands still, these are the answered concepts that are at
// or above the threshold now, and none fades.
std::vector<MasteredConcept> FindMastered(const Model& model,
                                          std::span<const Observation> observations,
                                          double mastery_threshold);

}  // namespace cogd
