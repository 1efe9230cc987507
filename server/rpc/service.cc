#include "server/rpc/service.h"

#include <algorithm>
#include <deque>
#include <stdexcept>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <grpcpp/impl/server_callback_handlers.h>

#include "server/rpc/call_reactor.h"

namespace cogd {
namespace {

// A generated service has gRPC receive and parse a request before its handler sees the token. This
// one registers every RPC as a two-way stream of bytes, which looks the same to a client. gRPC's
// generic service would do that too, but reflection would not list it.
class ByteService final : public grpc::Service {
 public:
  ByteService(Backend& backend, const google::protobuf::ServiceDescriptor& service,
              std::vector<Method> methods)
      : methods_(std::move(methods)) {
    for (int index = 0; index < service.method_count(); ++index) {
      const google::protobuf::MethodDescriptor* rpc = service.method(index);
      const auto method = std::ranges::find(methods_, rpc->input_type(), [](const Method& each) {
        return each.request_type->GetDescriptor();
      });
      if (method == methods_.end()) {
        throw std::logic_error(absl::StrCat(rpc->full_name(), " has no handler"));
      }
      paths_.push_back(absl::StrCat("/", service.full_name(), "/", rpc->name()));
      AddMethod(new grpc::internal::RpcServiceMethod(
          paths_.back().c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
      MarkMethodRawCallback(
          index, new grpc::internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>(
                     [&backend, rpc, method](grpc::CallbackServerContext* context) {
                       return StartCall(backend, *context, *rpc, *method);
                     }));
    }
  }

 private:
  std::vector<Method> methods_;
  std::deque<std::string> paths_;  // gRPC keeps pointers to these.
};

}  // namespace

std::unique_ptr<grpc::Service> MakeService(Backend& backend, std::string_view name,
                                           std::vector<Method> methods) {
  return std::make_unique<ByteService>(
      backend, *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name),
      std::move(methods));
}

}  // namespace cogd
