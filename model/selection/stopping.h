#pragma once

#include <cstdint>
#include <vector>

#include "model/selection/selection.h"

// When a test is over, and what it found. All need the selection's nodes, diagnosis and readiness.
namespace cogd {

// The goal's concepts that do not yet meet the stopping rule.
std::vector<int> Unsettled(const Selection& selection, const SelectionRequest& request);

// `length` is how many exercises the test has had.
StopReason ReasonToStop(const Selection& selection, const SelectionRequest& request, int length,
                        bool has_unmet_minimum);

Mastery MasteryFound(const Selection& selection, const SelectionRequest& request, int node);

}  // namespace cogd
