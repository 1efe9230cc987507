#include "server/monitoring/metrics.h"

#include <string>

namespace cogd {

Metrics::Metrics()
    : registry_(std::make_shared<prometheus::Registry>()),
      calls_handled_(&AddCounters("grpc_server_handled_total", "RPCs ended, by code.")),
      responses_(&AddCounters("cogd_responses_total", "Responses sent, by outcome.")),
      jobs_(&AddCounters("cogd_job_attempts_total", "Attempts at training jobs, by outcome.")),
      starved_seconds_(&AddCounters("cogd_trainer_starved_seconds_total",
                                    "Time in which a trainer had less than a tenth of a core.")
                            .Add({})),
      stage_seconds_(&AddHistograms("cogd_job_stage_seconds", "Time in each stage of a job.")) {
  // A series that starts at 0 lets a rate see its first increase.
  for (const char* outcome : {"accepted", "duplicate", "conflicting", "rejected"}) {
    responses_->Add({{"outcome", outcome}});
  }
  for (const char* outcome : {"succeeded", "failed", "interrupted", "rejected"}) {
    jobs_->Add({{"outcome", outcome}});
  }
  Counters& reads = AddCounters("cogd_student_reads_total", "Students that calls have read.");
  students_from_memory_ = &reads.Add({{"source", "memory"}});
  students_from_database_ = &reads.Add({{"source", "database"}});
}

Metrics::Counters& Metrics::AddCounters(const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(*registry_);
}

Metrics::Histograms& Metrics::AddHistograms(const char* name, const char* help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(*registry_);
}

MethodMetrics Metrics::AddMethod(const prometheus::Labels& labels) {
  const prometheus::Histogram::BucketBoundaries buckets = {
      0.0001, 0.00025, 0.0005, 0.00075, 0.001, 0.0015, 0.0025, 0.0035, 0.005, 0.0075, 0.01,
      0.015,  0.025,   0.05,   0.075,   0.1,   0.25,   0.5,    1,      2.5,   5,      10};
  prometheus::Labels ok = labels;
  ok.emplace("grpc_code", "OK");
  return {
      labels,
      &AddCounters("grpc_server_started_total", "RPCs started.").Add(labels),
      &AddCounters("grpc_server_msg_received_total", "Messages received.").Add(labels),
      &AddCounters("grpc_server_msg_sent_total", "Messages sent.").Add(labels),
      &calls_handled_->Add(ok),
      &AddHistograms("grpc_server_handling_seconds", "Time from the start of an RPC to its status.")
           .Add(labels, buckets)};
}

void Metrics::CountFailedCall(prometheus::Labels method, std::string_view code) {
  method.emplace("grpc_code", code);
  calls_handled_->Add(method).Increment();
}

void Metrics::CountResponses(std::string_view outcome, int64_t count) {
  responses_->Add({{"outcome", std::string(outcome)}}).Increment(static_cast<double>(count));
}

void Metrics::CountStudentReads(int64_t from_memory, int64_t from_database) {
  students_from_memory_->Increment(static_cast<double>(from_memory));
  students_from_database_->Increment(static_cast<double>(from_database));
}

void Metrics::CountJob(std::string_view outcome) {
  jobs_->Add({{"outcome", std::string(outcome)}}).Increment();
}

void Metrics::TimeStage(std::string_view stage, absl::Duration time) {
  const prometheus::Histogram::BucketBoundaries buckets = {0.1, 0.3, 1,    3,    10,    30,
                                                           100, 300, 1000, 3000, 10'000};
  stage_seconds_->Add({{"stage", std::string(stage)}}, buckets)
      .Observe(absl::ToDoubleSeconds(time));
}

}  // namespace cogd
