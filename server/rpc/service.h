#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <grpcpp/impl/service_type.h>

#include "server/rpc/call.h"
#include "server/rpc/method.h"

namespace cogd {

// Makes the service of the protos that has this full name. `methods` must have one for each of its
// RPCs, and `backend` must outlive it.
std::unique_ptr<grpc::Service> MakeService(Backend& backend, std::string_view name,
                                           std::vector<Method> methods);

}  // namespace cogd
