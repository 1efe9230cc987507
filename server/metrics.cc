#include "server/metrics.h"

#include <exception>

#include <absl/strings/str_cat.h>

namespace cogd {
namespace {

prometheus::Family<prometheus::Counter>* AddCounters(prometheus::Registry& registry,
                                                     const char* name, const char* help) {
  return &prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

}  // namespace

Metrics::Metrics()
    : registry_(std::make_shared<prometheus::Registry>()),
      calls_started_(AddCounters(*registry_, "grpc_server_started_total", "RPCs started.")),
      calls_handled_(AddCounters(*registry_, "grpc_server_handled_total", "RPCs ended, by code.")),
      call_seconds_(&prometheus::BuildHistogram()
                         .Name("grpc_server_handling_seconds")
                         .Help("Time from the start of an RPC to its status.")
                         .Register(*registry_)),
      responses_(AddCounters(*registry_, "cogd_responses_total", "Responses sent, by outcome.")),
      jobs_(AddCounters(*registry_, "cogd_job_attempts_total",
                        "Attempts at training jobs, by outcome.")) {
  // A series that starts at 0 lets a rate see its first increase.
  for (const char* outcome : {"accepted", "duplicate", "conflicting", "rejected"}) {
    responses_->Add({{"outcome", outcome}});
  }
  for (const char* outcome : {"succeeded", "failed", "interrupted"}) {
    jobs_->Add({{"outcome", outcome}});
  }
}

absl::StatusOr<int> Metrics::Expose(const std::string& address) {
  try {
    exposer_ = std::make_unique<prometheus::Exposer>(address);
  } catch (const std::exception&) {
    return absl::UnavailableError(absl::StrCat("cannot serve metrics on ", address,
                                               "; choose a free IP:PORT with --metrics-listen"));
  }
  exposer_->RegisterCollectable(registry_);
  return exposer_->GetListeningPorts().front();
}

void Metrics::CountCallStarted(const prometheus::Labels& method) {
  calls_started_->Add(method).Increment();
}

void Metrics::CountCallHandled(prometheus::Labels method, std::string_view code,
                               absl::Duration time) {
  static const prometheus::Histogram::BucketBoundaries buckets = {
      0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10};
  call_seconds_->Add(method, buckets).Observe(absl::ToDoubleSeconds(time));
  method.emplace("grpc_code", code);
  calls_handled_->Add(method).Increment();
}

void Metrics::CountResponses(std::string_view outcome, int64_t count) {
  responses_->Add({{"outcome", std::string(outcome)}}).Increment(static_cast<double>(count));
}

void Metrics::CountJob(std::string_view outcome) {
  jobs_->Add({{"outcome", std::string(outcome)}}).Increment();
}

}  // namespace cogd
