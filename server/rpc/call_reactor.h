#pragma once

#include <google/protobuf/descriptor.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include "server/rpc/call.h"
#include "server/rpc/method.h"

namespace cogd {

using ByteReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// Takes a call through its steps, each of which may refuse it before the next spends more on it:
// check the token, receive a request, scan it, admit it, and then parse and handle it on the thread
// pool. The arguments must outlive the reactor, which deletes itself.
ByteReactor* StartCall(Backend& backend, grpc::CallbackServerContext& context,
                       const google::protobuf::MethodDescriptor& rpc, const Method& method);

}  // namespace cogd
