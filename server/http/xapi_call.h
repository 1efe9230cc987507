#pragma once

#include <string>
#include <string_view>

#include "server/http/exchange.h"
#include "server/rpc/calls/call_metrics.h"
#include "server/rpc/calls/server.h"

namespace cogd {

// Answers a request for /xapi/COURSE/RESOURCE. The references must outlive the call.
void StartXapiCall(Exchange& exchange, Server& server, std::string course_id,
                   std::string_view resource, CallMetrics& metrics);

}  // namespace cogd
