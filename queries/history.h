#pragma once

#include <span>
#include <vector>

#include <absl/status/status.h>

#include "cogd/v1/diagnosis.pb.h"
#include "queries/served_model.h"

// The replies about how one student's proficiency changes.
namespace cogd {

absl::Status DescribeHistory(const ServedModel& served, std::vector<Response> attempts,
                             const v1::GetProficiencyHistoryRequest& request,
                             v1::GetProficiencyHistoryResponse& reply);

absl::Status DescribeMastered(const ServedModel& served, std::span<const Response> attempts,
                              const v1::GetMasteredConceptsRequest& request,
                              v1::GetMasteredConceptsResponse& reply);

}  // namespace cogd
