#pragma once

#include <vector>

#include <absl/status/status.h>

#include "cogd/v1/diagnosis.pb.h"
#include "queries/served_model.h"

namespace cogd {

absl::Status DescribeExplanation(const ServedModel& served, std::vector<Response> attempts,
                                 const v1::ExplainProficiencyRequest& request,
                                 v1::ExplainProficiencyResponse& reply);

}  // namespace cogd
