#include "server/rpc/call_metrics.h"

#include <array>
#include <chrono>
#include <string>
#include <string_view>
#include <utility>

#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <google/protobuf/descriptor.h>

namespace cogd {
namespace {

using grpc::experimental::InterceptionHookPoints;
using grpc::experimental::Interceptor;

// By status code, spelled as in go-grpc-prometheus, which dashboards for gRPC expect.
constexpr auto kCodeNames = std::to_array<std::string_view>(
    {"OK", "Canceled", "Unknown", "InvalidArgument", "DeadlineExceeded", "NotFound",
     "AlreadyExists", "PermissionDenied", "ResourceExhausted", "FailedPrecondition", "Aborted",
     "OutOfRange", "Unimplemented", "Internal", "Unavailable", "DataLoss", "Unauthenticated"});

const char* TypeOf(const google::protobuf::MethodDescriptor& method) {
  if (method.client_streaming()) return method.server_streaming() ? "bidi_stream" : "client_stream";
  return method.server_streaming() ? "server_stream" : "unary";
}

class CallTimer final : public Interceptor {
 public:
  CallTimer(Metrics& metrics, prometheus::Labels method)
      : metrics_(&metrics), method_(std::move(method)) {
    metrics_->CountCallStarted(method_);
  }

  void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::PRE_SEND_STATUS)) {
      metrics_->CountCallHandled(method_, kCodeNames.at(batch->GetSendStatus().error_code()),
                                 absl::FromChrono(std::chrono::steady_clock::now() - start_));
    }
    batch->Proceed();
  }

 private:
  Metrics* metrics_;
  prometheus::Labels method_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class CallMetrics final : public grpc::experimental::ServerInterceptorFactoryInterface {
 public:
  explicit CallMetrics(Metrics& metrics) : metrics_(&metrics) {}

  Interceptor* CreateServerInterceptor(grpc::experimental::ServerRpcInfo* call) override {
    if (call->method() == nullptr) return nullptr;
    // Only methods that exist are counted, so that a client cannot invent labels.
    const google::protobuf::MethodDescriptor* method =
        google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
            absl::StrReplaceAll(absl::StripPrefix(call->method(), "/"), {{"/", "."}}));
    if (method == nullptr) return nullptr;
    return new CallTimer(*metrics_, {{"grpc_type", TypeOf(*method)},
                                     {"grpc_service", std::string(method->service()->full_name())},
                                     {"grpc_method", std::string(method->name())}});
  }

 private:
  Metrics* metrics_;
};

}  // namespace

std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> MakeCallMetrics(
    Metrics& metrics) {
  return std::make_unique<CallMetrics>(metrics);
}

}  // namespace cogd
