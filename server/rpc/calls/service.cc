#include "server/rpc/calls/service.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include <absl/strings/str_cat.h>
#include <grpcpp/impl/server_callback_handlers.h>

#include "server/rpc/calls/call_reactor.h"

namespace cogd {
namespace {

// A generated service has gRPC receive and parse a request before its handler sees the token. This
// one registers every RPC as a two-way stream of bytes, which looks the same to a client. gRPC's
// generic service would do that too, but reflection would not list it.
class ByteService final : public grpc::Service {
 public:
  ByteService(Backend& backend, const google::protobuf::ServiceDescriptor& service,
              const std::vector<Method>& methods, Routes& routes) {
    for (int index = 0; index < service.method_count(); ++index) {
      const google::protobuf::MethodDescriptor* rpc = service.method(index);
      const auto method = std::ranges::find(methods, rpc->input_type(), [](const Method& each) {
        return each.request_type->GetDescriptor();
      });
      if (method == methods.end()) {
        throw std::logic_error(absl::StrCat(rpc->full_name(), " has no handler"));
      }
      // gRPC keeps a pointer to the path.
      const auto& [path, route] =
          *routes
               .emplace(absl::StrCat("/", service.full_name(), "/", rpc->name()),
                        std::make_unique<Route>(rpc, *method))
               .first;
      AddMethod(new grpc::internal::RpcServiceMethod(
          path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
      MarkMethodRawCallback(
          index, new grpc::internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>(
                     [&backend, route = route.get()](grpc::CallbackServerContext* context) {
                       return StartCall(backend, *context, *route);
                     }));
    }
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeService(Backend& backend, std::string_view name,
                                           const std::vector<Method>& methods, Routes& routes) {
  return std::make_unique<ByteService>(
      backend, *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name),
      methods, routes);
}

}  // namespace cogd
