#pragma once

#include <absl/status/status.h>
#include <grpcpp/support/status.h>

namespace cogd {

// Every error gets an ErrorInfo, and one about a field also a BadRequest.
grpc::Status ToGrpcStatus(const absl::Status& status);

}  // namespace cogd
