#include "server/rpc/call_metrics.h"

#include <array>
#include <chrono>
#include <string>
#include <string_view>

#include <absl/container/node_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <absl/synchronization/mutex.h>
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
  CallTimer(Metrics& metrics, const MethodMetrics& method) : metrics_(&metrics), method_(&method) {
    method_->started->Increment();
  }

  void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::POST_RECV_MESSAGE) &&
        batch->GetRecvMessage() != nullptr) {
      method_->messages_received->Increment();
    }
    if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::PRE_SEND_MESSAGE)) {
      method_->messages_sent->Increment();
    }
    if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::PRE_SEND_STATUS)) {
      method_->seconds->Observe(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count());
      if (const grpc::StatusCode code = batch->GetSendStatus().error_code();
          code == grpc::StatusCode::OK) {
        method_->handled_ok->Increment();
      } else {
        metrics_->CountFailedCall(method_->labels, kCodeNames.at(code));
      }
    }
    batch->Proceed();
  }

 private:
  Metrics* metrics_;
  const MethodMetrics* method_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class CallMetrics final : public grpc::experimental::ServerInterceptorFactoryInterface {
 public:
  explicit CallMetrics(Metrics& metrics) : metrics_(&metrics) {}

  Interceptor* CreateServerInterceptor(grpc::experimental::ServerRpcInfo* call) override {
    const MethodMetrics* method = call->method() == nullptr ? nullptr : Find(call->method());
    return method == nullptr ? nullptr : new CallTimer(*metrics_, *method);
  }

 private:
  const MethodMetrics* Find(std::string_view path) {
    const absl::MutexLock lock(mutex_);
    if (const auto known = methods_.find(path); known != methods_.end()) return &known->second;
    // Only methods that exist are counted, so that a client cannot invent labels.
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

  Metrics* metrics_;
  absl::Mutex mutex_;
  absl::node_hash_map<std::string, MethodMetrics> methods_ ABSL_GUARDED_BY(mutex_);  // By path.
};

}  // namespace

std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> MakeCallMetrics(
    Metrics& metrics) {
  return std::make_unique<CallMetrics>(metrics);
}

}  // namespace cogd
