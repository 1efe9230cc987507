#pragma once

#include <absl/status/status.h>

#include "cogd/v1/diagnosis.pb.h"
#include "server/rpc/messages/evidence.h"

namespace cogd {

// `evidence` is for the request's student.
absl::Status DescribeExplanation(Evidence evidence, const v1::ExplainProficiencyRequest& request,
                                 v1::ExplainProficiencyResponse& reply);

}  // namespace cogd
