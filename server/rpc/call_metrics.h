#pragma once

#include <memory>

#include <grpcpp/support/server_interceptor.h>

#include "server/monitoring/metrics.h"

namespace cogd {

// Counts and times every call. `metrics` must outlive the server.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> MakeCallMetrics(
    Metrics& metrics);

}  // namespace cogd
