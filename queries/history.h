#pragma once

#include <absl/status/status.h>

#include "cogd/v1/diagnosis.pb.h"
#include "model/student/stored_student.h"

// The replies about how one student's proficiency changes.
namespace cogd {

absl::Status DescribeHistory(const StoredStudent& stored,
                             const v1::GetProficiencyHistoryRequest& request,
                             v1::GetProficiencyHistoryResponse& reply);

absl::Status DescribeMastered(const StoredStudent& stored,
                              const v1::GetMasteredConceptsRequest& request,
                              v1::GetMasteredConceptsResponse& reply);

}  // namespace cogd
