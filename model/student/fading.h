#pragma once

#include <span>
#include <vector>

#include "model/student/diagnosis.h"

namespace cogd {

// Returns the leaf nodes whose proficiency was at or above the threshold straight after one of the
// student's answers to them, in the order of the tree. Where ability stands still, these are the
// answered leaves that are at or above the threshold now.
std::vector<int> OnceMastered(const Model& model, std::span<const Observation> observations,
                              double mastery_threshold);

// Returns the leaf nodes that reached the threshold, have only dipped a little below it since, and
// were practised in the hours before `at`, in the order of the tree. They still count as mastered,
// or every answer to another concept would call for a review.
std::vector<int> StillHeld(const Model& model, std::span<const Observation> observations,
                           std::span<const Proficiency> diagnosis, double mastery_threshold,
                           AsOf at);

struct MasteredConcept {
  int node;
  // When the proficiency last fell below the threshold or, if it is above it, when it will fall
  // without more practice. Empty if that is over ten years away, if the answers have no times, or
  // if ability stands still.
  AsOf fade_time;
};

// Returns the nodes of OnceMastered, each with the time of its fall as seen from `at`. No
// observation may be later than `at`.
std::vector<MasteredConcept> FindMastered(const Model& model,
                                          std::span<const Observation> observations,
                                          double mastery_threshold, AsOf at = {});

}  // namespace cogd
