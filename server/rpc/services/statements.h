#pragma once

#include <absl/status/status.h>

#include "cogd/v1/platform.pb.h"
#include "server/rpc/calls/call.h"
#include "storage/platforms/statements.h"

namespace cogd {

absl::Status RecordStatements(Call& call, const v1::RecordStatementsRequest& request,
                              v1::RecordStatementsResponse& reply);

void DescribeSkipped(const storage::SkipTally& tally, v1::SkippedStatements& message);

}  // namespace cogd
