#pragma once

#include <absl/status/status.h>

#include "cogd/v1/diagnosis.pb.h"
#include "model/student/stored_student.h"

namespace cogd {

absl::Status DescribeExplanation(const StoredStudent& stored,
                                 const v1::ExplainProficiencyRequest& request,
                                 v1::ExplainProficiencyResponse& reply);

}  // namespace cogd
