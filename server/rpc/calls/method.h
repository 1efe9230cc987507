#pragma once

#include <functional>
#include <optional>

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include "server/rpc/calls/call.h"

namespace cogd {

// How one RPC is served. `handle` runs on the thread pool: once for a unary call, once for each
// message of a client's stream, and again and again for a server's stream, which sends each reply
// that differs from the one before.
struct Method {
  using Message = google::protobuf::Message;

  const Message* request_type;
  const Message* reply_type;
  std::function<absl::Status(Call&, const Message&, Message&)> handle;
  // If set, this is tried first, on the thread that read the call, because changing threads is a
  // large part of a short call's cost. It returns nothing instead of waiting.
  std::function<std::optional<absl::Status>(Call&, const Message&, Message&)> handle_quickly;
  // For a server's stream: whether this reply ends it.
  std::function<bool(const Message&)> is_last;
  // An upload makes calls of its own, so it must not hold a thread that those may need.
  bool is_upload = false;
};

// An RPC of the protos, and how it is served.
struct Route {
  const google::protobuf::MethodDescriptor* rpc;
  Method method;
};

template <typename Result, typename Request, typename Reply>
auto WithoutTypes(Result (*handle)(Call&, const Request&, Reply&)) {
  return [handle](Call& call, const Method::Message& request, Method::Message& reply) {
    return handle(call, google::protobuf::DownCastMessage<Request>(request),
                  google::protobuf::DownCastMessage<Reply>(reply));
  };
}

// Naming `Request` picks one of the overloads of `handle`.
template <typename Request, typename Reply>
Method MethodFor(absl::Status (*handle)(Call&, const Request&, Reply&)) {
  return {&Request::default_instance(), &Reply::default_instance(), WithoutTypes(handle)};
}

}  // namespace cogd
