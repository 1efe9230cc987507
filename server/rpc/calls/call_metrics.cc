#include "server/rpc/calls/call_metrics.h"

#include <array>

#include <absl/strings/str_cat.h>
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

class TimingInterceptor final : public Interceptor {
 public:
  explicit TimingInterceptor(const CallTimer& timer) : timer_(timer) {}

  void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::POST_RECV_MESSAGE) &&
        batch->GetRecvMessage() != nullptr) {
      timer_.CountRequest();
    }
    if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::PRE_SEND_MESSAGE)) {
      timer_.CountReply();
    }
    if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::PRE_SEND_STATUS)) {
      timer_.End(batch->GetSendStatus().error_code());
    }
    batch->Proceed();
  }

 private:
  CallTimer timer_;
};

class TimingInterceptors final : public grpc::experimental::ServerInterceptorFactoryInterface {
 public:
  explicit TimingInterceptors(Metrics& metrics) : calls_(metrics) {}

  Interceptor* CreateServerInterceptor(grpc::experimental::ServerRpcInfo* call) override {
    const MethodMetrics* method = call->method() == nullptr ? nullptr : calls_.Find(call->method());
    return method == nullptr ? nullptr : new TimingInterceptor(CallTimer(calls_, *method));
  }

 private:
  CallMetrics calls_;
};

}  // namespace

const MethodMetrics* CallMetrics::Find(std::string_view path) {
  const absl::MutexLock lock(mutex_);
  if (const auto known = methods_.find(path); known != methods_.end()) return &known->second;
  const google::protobuf::MethodDescriptor* method =
      google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
          absl::StrReplaceAll(absl::StripPrefix(path, "/"), {{"/", "."}}));
  if (method == nullptr ||
      path != absl::StrCat("/", method->service()->full_name(), "/", method->name())) {
    return nullptr;
  }
  return &(methods_[path] =
               metrics_->AddMethod({{"grpc_type", TypeOf(*method)},
                                    {"grpc_service", std::string(method->service()->full_name())},
                                    {"grpc_method", std::string(method->name())}}));
}

CallTimer::CallTimer(const CallMetrics& calls, const MethodMetrics& method)
    : metrics_(&calls.metrics()), method_(&method) {
  method_->started->Increment();
}

void CallTimer::End(grpc::StatusCode code) const {
  method_->seconds->Observe(
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count());
  if (code == grpc::StatusCode::OK) {
    method_->handled_ok->Increment();
  } else {
    metrics_->CountFailedCall(method_->labels, kCodeNames.at(code));
  }
}

std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> MakeMetricsInterceptors(
    Metrics& metrics) {
  return std::make_unique<TimingInterceptors>(metrics);
}

}  // namespace cogd
