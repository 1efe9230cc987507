#pragma once

#include "server/http/exchange.h"
#include "server/rpc/calls/call_metrics.h"
#include "server/rpc/calls/method.h"

namespace cogd {

// Answers a request for an RPC, by the Connect protocol. The arguments must outlive the call.
void StartConnectCall(Exchange& exchange, Backend& backend, const Route& route,
                      CallMetrics& metrics);

}  // namespace cogd
