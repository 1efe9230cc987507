#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "server/http/exchange.h"
#include "server/rpc/calls/call_metrics.h"
#include "server/rpc/calls/codec.h"
#include "server/rpc/calls/method.h"

namespace cogd {

// How an HTTP request stands for a call.
struct CallMapping {
  const Codec* codec;
  Exchange::Clock::time_point deadline = Exchange::Clock::time_point::max();
  std::string authorization;  // If given, it replaces the header.
  std::function<std::string(std::string)> to_request = [](std::string body) { return body; };
  std::function<HttpReply(const grpc::Status&, std::string_view reply)> to_reply;
};

// Makes a unary call, and replies to the exchange. The references must outlive the call.
void StartHttpCall(Exchange& exchange, Backend& backend, const Route& route, CallMapping mapping,
                   const CallTimer& timer);

}  // namespace cogd
