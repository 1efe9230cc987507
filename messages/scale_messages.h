#pragma once

#include <absl/status/statusor.h>

#include "cogd/v1/score.pb.h"
#include "model/course/reporting_scale.h"

namespace cogd {

v1::ReportingScale ScaleMessage(const ReportingScale& reporting);

// Returns `reporting` with the fields that `message` has, or INVALID_ARGUMENT.
absl::StatusOr<ReportingScale> WithChanges(ReportingScale reporting,
                                           const v1::ReportingScale& message);

absl::Status CheckScaledScore(std::string_view field, double score);

}  // namespace cogd
