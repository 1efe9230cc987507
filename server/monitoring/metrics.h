#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include <absl/time/time.h>
#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

namespace cogd {

// The series of one RPC.
struct MethodMetrics {
  prometheus::Labels labels;
  prometheus::Counter* started;
  prometheus::Counter* messages_received;
  prometheus::Counter* messages_sent;
  prometheus::Counter* handled_ok;
  prometheus::Histogram* seconds;
};

// The counters and histograms of a process. Values that are read at each scrape are in gauges.h. No
// label here holds a user's text. Thread-safe.
class Metrics {
 public:
  Metrics();

  const std::shared_ptr<prometheus::Registry>& registry() const { return registry_; }

  // `labels` are grpc_type, grpc_service and grpc_method.
  MethodMetrics AddMethod(const prometheus::Labels& labels);
  void CountFailedCall(prometheus::Labels method, std::string_view code);
  void CountResponses(std::string_view outcome, int64_t count);
  void CountStudentReads(int64_t from_memory, int64_t from_database);
  void CountJob(std::string_view outcome);
  void CountStarvation(double seconds) { starved_seconds_->Increment(seconds); }
  void TimeStage(std::string_view stage, absl::Duration time);

 private:
  using Counters = prometheus::Family<prometheus::Counter>;
  using Histograms = prometheus::Family<prometheus::Histogram>;

  Counters& AddCounters(const char* name, const char* help);
  Histograms& AddHistograms(const char* name, const char* help);

  std::shared_ptr<prometheus::Registry> registry_;
  Counters* calls_handled_;
  Counters* responses_;
  prometheus::Counter* students_from_memory_;
  prometheus::Counter* students_from_database_;
  Counters* jobs_;
  prometheus::Counter* starved_seconds_;
  Histograms* stage_seconds_;
};

}  // namespace cogd
