#pragma once

#include <absl/status/status.h>
#include <grpcpp/support/status.h>

#include "server/http/exchange.h"

// Errors as the Connect protocol sends them; see https://connectrpc.com/docs/protocol.
namespace cogd {

inline constexpr std::string_view kJsonType = "application/json";

// `status` comes from ToGrpcStatus, so both protocols send the same message and details.
HttpReply ErrorReply(const grpc::Status& status);
HttpReply ErrorReply(const absl::Status& status);
// For the faults that have an HTTP status of their own.
HttpReply ErrorReply(int http_status, const absl::Status& status);
// The body of a stream that has nothing but this error.
std::string EndOfStream(const absl::Status& status);

}  // namespace cogd
