#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <grpcpp/impl/service_type.h>

#include "server/rpc/calls/call.h"
#include "server/rpc/calls/method.h"
#include "server/rpc/calls/server.h"

namespace cogd {

// Makes the service of the protos that has this full name, and adds its RPCs to `routes`. `methods`
// must have one for each RPC. `backend` and `routes` must outlive the service.
std::unique_ptr<grpc::Service> MakeService(Backend& backend, std::string_view name,
                                           const std::vector<Method>& methods, Routes& routes);

}  // namespace cogd
