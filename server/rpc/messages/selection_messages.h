#pragma once

#include <absl/status/statusor.h>

#include "cogd/v1/diagnosis.pb.h"
#include "model/selection/selection.h"

namespace cogd {

// Converts everything but the answers, and leaves the course's settings to the caller. The result
// points into `message`.
absl::StatusOr<SelectionRequest> ToSelectionRequest(const v1::SelectNextExercisesRequest& message,
                                                    const ConceptTree& tree);

// Fills in everything but the proficiency.
void DescribeSelection(const Selection& selection, const ConceptTree& tree,
                       v1::SelectNextExercisesResponse& reply);

}  // namespace cogd
