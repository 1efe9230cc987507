#pragma once

#include <absl/status/status.h>

#include "cogd/v1/diagnosis.pb.h"
#include "server/rpc/messages/evidence.h"

// The replies about how one student's proficiency changes. `evidence` has that student alone.
namespace cogd {

absl::Status DescribeHistory(Evidence evidence, const v1::GetProficiencyHistoryRequest& request,
                             v1::GetProficiencyHistoryResponse& reply);

absl::Status DescribeMastered(Evidence evidence, const v1::GetMasteredConceptsRequest& request,
                              v1::GetMasteredConceptsResponse& reply);

}  // namespace cogd
