#pragma once

#include <absl/status/statusor.h>

#include "cli/files/checked_responses.h"
#include "model/course/data_set.h"

namespace cogd {

// Gathers what a server would hold after importing these responses.
absl::StatusOr<DataSetBuilder> GatherResponses(CheckedResponses& responses);

}  // namespace cogd
