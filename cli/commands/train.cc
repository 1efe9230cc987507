#include <iostream>
#include <string>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "cli/client.h"
#include "cli/commands/commands.h"
#include "cli/progress_bar.h"
#include "cogd/v1/training.grpc.pb.h"

namespace cogd {
namespace {

std::string StateName(const v1::Job& job) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::Job::State_Name(job.state()), "STATE_"));
}

absl::StatusOr<v1::Job> WaitForEnd(const Client& client, const std::string& course_id,
                                   int64_t job_id) {
  v1::WatchJobRequest request;
  request.set_course_id(course_id);
  request.set_job_id(job_id);
  grpc::ClientContext context;
  const auto stream = v1::TrainingService::Stub(client.channel()).WatchJob(&context, request);
  ProgressBar bar;
  v1::Job job;
  for (v1::WatchJobResponse reply; stream->Read(&reply);) {
    job = reply.job();
    bar.Show(job.stage().empty() ? StateName(job) : job.stage(), job.progress());
  }
  if (const absl::Status status = client.ToStatus(stream->Finish()); !status.ok()) {
    return absl::Status(status.code(), absl::StrCat("lost sight of job ", job_id,
                                                    ", which is not lost: ", status.message()));
  }
  if (job.state() == v1::Job::STATE_SUCCEEDED) return job;
  return absl::AbortedError(absl::StrCat("job ", job_id, " ", StateName(job), ": ", job.error()));
}

}  // namespace

absl::Status StartTraining(const ClientOptions& options, bool wait) {
  const Client client(options.server);
  v1::StartTrainingRequest request;
  request.set_course_id(options.course_id);
  ABSL_ASSIGN_OR_RETURN(const v1::StartTrainingResponse reply,
                        client.Call(&v1::TrainingService::Stub::StartTraining, request));
  v1::Job job = reply.job();
  if (wait) {
    ABSL_ASSIGN_OR_RETURN(job, WaitForEnd(client, options.course_id, job.job_id()));
  }
  TableWriter table(std::cout, options.format, {"job_id", "state", "model_version"});
  table.Add({job.job_id(), StateName(job), job.model_version()});
  return table.Finish();
}

}  // namespace cogd
