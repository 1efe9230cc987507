#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include <absl/container/node_hash_map.h>
#include <absl/synchronization/mutex.h>
#include <grpcpp/support/server_interceptor.h>
#include <grpcpp/support/status.h>

#include "server/monitoring/metrics.h"

namespace cogd {

// The series of each RPC, which appear at its first call. All objects on the same `metrics` count
// in the same series. Thread-safe.
class CallMetrics {
 public:
  explicit CallMetrics(Metrics& metrics) : metrics_(&metrics) {}

  // Null unless the path is that of an RPC, so that a client cannot invent labels.
  const MethodMetrics* Find(std::string_view path);
  Metrics& metrics() const { return *metrics_; }

 private:
  Metrics* metrics_;
  absl::Mutex mutex_;
  absl::node_hash_map<std::string, MethodMetrics> methods_ ABSL_GUARDED_BY(mutex_);  // By path.
};

// Counts and times one call, which starts now.
class CallTimer {
 public:
  CallTimer(const CallMetrics& calls, const MethodMetrics& method);

  void CountRequest() const { method_->messages_received->Increment(); }
  void CountReply() const { method_->messages_sent->Increment(); }
  void End(grpc::StatusCode code) const;

 private:
  Metrics* metrics_;
  const MethodMetrics* method_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Gives every gRPC call a CallTimer. `metrics` must outlive the server.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> MakeMetricsInterceptors(
    Metrics& metrics);

}  // namespace cogd
