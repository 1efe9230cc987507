#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

namespace cogd {

// Every metric of a process. No label holds a user's text. Thread-safe.
class Metrics {
 public:
  Metrics();

  // Serves /metrics for as long as this lives, and returns the port.
  absl::StatusOr<int> Expose(const std::string& address);

  // `method` has the labels grpc_type, grpc_service and grpc_method.
  void CountCallStarted(const prometheus::Labels& method);
  void CountCallHandled(prometheus::Labels method, std::string_view code, absl::Duration time);
  void CountResponses(std::string_view outcome, int64_t count);
  void CountJob(std::string_view outcome);

 private:
  using Counters = prometheus::Family<prometheus::Counter>;

  std::shared_ptr<prometheus::Registry> registry_;
  Counters* calls_started_;
  Counters* calls_handled_;
  prometheus::Family<prometheus::Histogram>* call_seconds_;
  Counters* responses_;
  Counters* jobs_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace cogd
