#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include "server/rpc/calls/call.h"
#include "server/rpc/calls/method.h"

namespace cogd {

using ByteReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// Carries a CallFlow over gRPC. The arguments must outlive the reactor, which deletes itself.
ByteReactor* StartCall(Backend& backend, grpc::CallbackServerContext& context, const Route& route);

}  // namespace cogd
