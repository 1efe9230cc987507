#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cli/client/client.h"
#include "cli/commands/management.h"
#include "cli/output/progress_bar.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/training.grpc.pb.h"

namespace cogd {
namespace {

using Training = v1::TrainingService::Stub;

std::string StateName(const v1::Job& job) {
  return EnumText(v1::Job::State_Name(job.state()), "STATE_");
}

TableWriter JobTable(Format format) {
  return {std::cout,
          format,
          {"job_id", "state", "model_version", "automatic", "attempts", "stage", "progress",
           "created_at", "ended_at", "error"}};
}

void AddRow(const v1::Job& job, TableWriter& table) {
  table.Add({job.job_id(), StateName(job), job.model_version(), YesOrNo(job.automatic()),
             job.attempts(), job.stage(), job.progress(), TimeText(job.create_time()),
             job.has_end_time() ? TimeText(job.end_time()) : "", job.error()});
}

TableWriter ModelTable(Format format, bool with_details = false) {
  return {std::cout,
          format,
          {"model_version", "active", "pinned", "job_id", "watermark", "students", "exercises",
           "labelled_exercises", "answers", "log_loss", "irt_log_loss", "has_snapshots",
           "created_at", "rejection"},
          {"foundation", "doubt", "warm", "active_log_loss", "left_out_stages", "mean_change",
           "max_change", "gained_masteries", "lost_masteries", "new_scale", "source_course_id",
           "notices"},
          with_details};
}

void AddRow(const v1::Model& model, TableWriter& table) {
  const v1::Movement& movement = model.movement();
  const v1::HeldOutQuality& held_out = model.held_out();
  const std::string foundation =
      model.has_doubt() ? EnumText(v1::Model::Foundation_Name(model.foundation()), "FOUNDATION_")
                        : "";
  table.Add({model.model_version(),
             YesOrNo(model.active()),
             YesOrNo(model.pinned()),
             model.job_id(),
             model.watermark(),
             model.student_count(),
             model.exercise_count(),
             model.labelled_exercise_count(),
             model.answer_count(),
             CellIf(model.has_held_out(), held_out.log_loss()),
             CellIf(model.has_held_out(), held_out.irt_log_loss()),
             YesOrNo(model.has_snapshots()),
             TimeText(model.create_time()),
             model.rejection(),
             foundation,
             CellIf(model.has_doubt(), model.doubt()),
             YesOrNo(model.warm()),
             CellIf(held_out.has_active_log_loss(), held_out.active_log_loss()),
             absl::StrJoin(model.left_out_stages(), "; "),
             CellIf(model.has_movement(), movement.mean_change()),
             CellIf(model.has_movement(), movement.max_change()),
             CellIf(model.has_movement(), static_cast<double>(movement.gained_mastery_count())),
             CellIf(model.has_movement(), static_cast<double>(movement.lost_mastery_count())),
             YesOrNo(model.new_scale()),
             model.source_course_id(),
             absl::StrJoin(model.notices(), ". ")});
}

// What a user should know before relying on a new model.
absl::Status PrintCautions(const Client& client, const std::string& course_id, int64_t version) {
  v1::GetModelRequest request;
  request.set_course_id(course_id);
  request.set_model_version(version);
  ABSL_ASSIGN_OR_RETURN(const auto reply, client.Call(&Training::GetModel, request));
  if (reply.model().foundation() == v1::Model::FOUNDATION_THIN) {
    std::cerr << "note: the model rests on few answers, so its intervals are wide\n";
  }
  for (const std::string& stage : reply.model().left_out_stages()) {
    std::cerr << "note: a stage failed and was left out: " << Printable(stage) << '\n';
  }
  for (const std::string& notice : reply.model().notices()) {
    std::cerr << "note: " << Printable(notice) << '\n';
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Job> WaitForEnd(const Client& client, const std::string& course_id,
                                   int64_t job_id) {
  v1::WatchJobRequest request;
  request.set_course_id(course_id);
  request.set_job_id(job_id);
  const auto context = client.NewContext();
  const auto stream = Training(client.channel()).WatchJob(context.get(), request);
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
  return absl::AbortedError(absl::StrCat("job ", job_id, " ", StateName(job),
                                         job.error().empty() ? "" : ": ", job.error()));
}

}  // namespace

absl::Status StartTraining(const ClientOptions& options, const TrainingChoice& choice) {
  const Client client(options.server);
  v1::StartTrainingRequest request;
  request.set_course_id(options.course_id);
  request.set_warm(choice.warm);
  request.set_new_scale(choice.new_scale);
  ABSL_ASSIGN_OR_RETURN(const v1::StartTrainingResponse reply,
                        client.Call(&Training::StartTraining, request));
  v1::Job job = reply.job();
  if (choice.wait) {
    ABSL_ASSIGN_OR_RETURN(job, WaitForEnd(client, options.course_id, job.job_id()));
    // The job has succeeded, even if its model has been deleted since.
    PrintCautions(client, options.course_id, job.model_version()).IgnoreError();
  }
  TableWriter table(std::cout, options.format, {"job_id", "state", "model_version"});
  table.Add({job.job_id(), StateName(job), job.model_version()});
  return table.Finish();
}

absl::Status PrintJobs(const ClientOptions& options) {
  TableWriter table = JobTable(options.format);
  const auto add_jobs = [&](const v1::ListJobsResponse& page) {
    for (const v1::Job& job : page.jobs()) AddRow(job, table);
  };
  ABSL_RETURN_IF_ERROR(
      Client(options.server).ForEachPage(&Training::ListJobs, options.course_id, add_jobs));
  return table.Finish();
}

absl::Status CancelJob(const ClientOptions& options, int64_t job_id) {
  v1::CancelJobRequest request;
  request.set_course_id(options.course_id);
  request.set_job_id(job_id);
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Call(&Training::CancelJob, request));
  TableWriter table = JobTable(options.format);
  AddRow(reply.job(), table);
  return table.Finish();
}

absl::Status PrintModels(const ClientOptions& options) {
  TableWriter table = ModelTable(options.format, options.with_details);
  const auto add_models = [&](const v1::ListModelsResponse& page) {
    for (const v1::Model& model : page.models()) AddRow(model, table);
  };
  v1::ListModelsRequest request;
  request.set_course_id(options.course_id);
  request.set_show_rejected(true);
  ABSL_RETURN_IF_ERROR(
      Client(options.server).ForEachPageOf(&Training::ListModels, request, add_models));
  return table.Finish();
}

absl::Status PrintLiveAccuracy(const ClientOptions& options) {
  TableWriter table(std::cout, options.format,
                    {"model_version", "answers", "log_loss", "constant_log_loss",
                     "calibration_error", "watermark"});
  const auto add = [&](int64_t version, const v1::LiveAccuracy& accuracy) {
    if (accuracy.answer_count() == 0) return;
    table.Add({version, accuracy.answer_count(), accuracy.log_loss(), accuracy.constant_log_loss(),
               accuracy.calibration_error(), accuracy.watermark()});
  };
  const auto add_page = [&](const v1::ListModelsResponse& page) {
    for (const v1::Model& model : page.models()) add(model.model_version(), model.live_accuracy());
    if (page.next_page_token().empty()) add(0, page.untrained_live_accuracy());
  };
  v1::ListModelsRequest request;
  request.set_course_id(options.course_id);
  request.set_show_rejected(true);
  ABSL_RETURN_IF_ERROR(
      Client(options.server).ForEachPageOf(&Training::ListModels, request, add_page));
  return table.Finish();
}

absl::Status ActivateModel(const ClientOptions& options, int64_t version, bool pin) {
  v1::ActivateModelRequest request;
  request.set_course_id(options.course_id);
  request.set_model_version(version);
  request.set_pin(pin);
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Call(&Training::ActivateModel, request));
  TableWriter table = ModelTable(options.format);
  AddRow(reply.model(), table);
  return table.Finish();
}

}  // namespace cogd
