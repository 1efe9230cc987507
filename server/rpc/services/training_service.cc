#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cogd/v1/training.pb.h"
#include "queries/training_record.h"
#include "server/feed/served_students.h"
#include "server/rpc/admission/access.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "storage/training/jobs.h"
#include "storage/training/live_figures.h"
#include "storage/training/models.h"

namespace cogd {
namespace {

v1::Job::State ToProto(storage::JobState state) {
  switch (state) {
    case storage::JobState::kWaiting:
      return v1::Job::STATE_WAITING;
    case storage::JobState::kRunning:
      return v1::Job::STATE_RUNNING;
    case storage::JobState::kSucceeded:
      return v1::Job::STATE_SUCCEEDED;
    case storage::JobState::kFailed:
      return v1::Job::STATE_FAILED;
    case storage::JobState::kCancelled:
      return v1::Job::STATE_CANCELLED;
    case storage::JobState::kRejected:
      return v1::Job::STATE_REJECTED;
  }
  return v1::Job::STATE_UNSPECIFIED;
}

v1::Job ToProto(const storage::Job& job) {
  v1::Job message;
  message.set_job_id(job.id);
  message.set_state(ToProto(job.state));
  message.set_automatic(job.is_automatic);
  message.set_stage(job.stage);
  message.set_progress(job.progress);
  message.set_attempts(job.attempt);
  message.set_error(job.failure);
  message.set_retry_cause(job.retry_cause);
  message.set_model_version(job.model_version);
  *message.mutable_create_time() = ToTimestamp(job.created_at);
  if (job.started_at) *message.mutable_start_time() = ToTimestamp(*job.started_at);
  if (job.ended_at) *message.mutable_end_time() = ToTimestamp(*job.ended_at);
  return message;
}

v1::Model::Foundation FoundationOf(double doubt) {
  if (doubt >= 0.25) return v1::Model::FOUNDATION_THIN;
  return doubt >= 0.05 ? v1::Model::FOUNDATION_FAIR : v1::Model::FOUNDATION_SOLID;
}

using AccuracyByVersion = std::map<int64_t, v1::LiveAccuracy>;

// Of the models that have forecast any answer.
absl::StatusOr<AccuracyByVersion> ReadLiveAccuracy(Call& call, const storage::Course& course) {
  ABSL_ASSIGN_OR_RETURN(auto stored, storage::ReadLiveFigures(call.database(), course.key));
  // Models must be listed even if the active one cannot be loaded.
  if (const auto view = call.ViewOf(course); view.ok() && (*view)->model) {
    const std::shared_ptr<LiveReader> reader = call.backend().live.ReaderOf(course, *view);
    ABSL_RETURN_IF_ERROR(reader->CatchUp(call.database(), course));
    const std::optional<storage::LiveFigures> latest = reader->Figures();
    storage::LiveFigures& active = stored[(*view)->model_version];
    if (latest && latest->watermark >= active.watermark) active = *latest;
  }
  AccuracyByVersion messages;
  for (const auto& [version, figures] : stored) {
    if (figures.answer_count == 0) continue;
    v1::LiveAccuracy& message = messages[version];
    message.set_answer_count(figures.answer_count);
    message.set_log_loss(figures.log_loss);
    message.set_constant_log_loss(figures.constant_log_loss);
    message.set_calibration_error(figures.calibration_error);
    message.set_watermark(figures.watermark);
  }
  return messages;
}

v1::Model ToProto(const storage::ModelSummary& model, const storage::Course& course,
                  const AccuracyByVersion& accuracy) {
  v1::Model message;
  if (const auto found = accuracy.find(model.version); found != accuracy.end()) {
    *message.mutable_live_accuracy() = found->second;
  }
  message.set_model_version(model.version);
  message.set_active(model.version == course.active_model_version);
  message.set_job_id(model.job_id);
  message.set_watermark(model.watermark);
  message.set_student_count(model.student_count);
  message.set_exercise_count(model.exercise_count);
  message.set_labelled_exercise_count(model.labelled_exercise_count);
  message.set_answer_count(model.answer_count);
  *message.mutable_create_time() = ToTimestamp(model.created_at);
  message.set_pinned(message.active() && course.is_model_pinned);
  message.set_rejection(model.gate_result.rejection);
  message.set_has_snapshots(model.has_snapshots);
  if (const std::optional<Quality>& quality = model.gate_result.quality) {
    message.mutable_held_out()->set_answer_count(quality->answers);
    message.mutable_held_out()->set_log_loss(quality->log_loss);
    message.mutable_held_out()->set_irt_log_loss(quality->irt_log_loss);
    if (quality->active_log_loss)
      message.mutable_held_out()->set_active_log_loss(*quality->active_log_loss);
  }
  const auto& [is_warm, doubt, left_out_stages, has_new_scale, notices, earlier_version] =
      model.provenance;
  message.set_warm(is_warm);
  if (doubt) {
    message.set_doubt(*doubt);
    message.set_foundation(FoundationOf(*doubt));
  }
  message.mutable_left_out_stages()->Assign(left_out_stages.begin(), left_out_stages.end());
  message.set_new_scale(has_new_scale);
  message.mutable_notices()->Assign(notices.begin(), notices.end());
  message.set_source_course_id(model.source_course_id);
  if (earlier_version != 0) {
    v1::Movement& movement = *message.mutable_movement();
    movement.set_earlier_model_version(earlier_version);
    movement.set_mean_change(model.movement.mean_change);
    movement.set_max_change(model.movement.max_change);
    movement.set_gained_mastery_count(model.movement.gained);
    movement.set_lost_mastery_count(model.movement.lost);
  }
  return message;
}

absl::Status Handle(Call& call, const v1::StartTrainingRequest& request,
                    v1::StartTrainingResponse& reply) {
  if (request.new_scale()) {
    ABSL_RETURN_IF_ERROR(CheckRole(call.grant(), storage::Role::kAdmin, "a new scale"));
  }
  ABSL_ASSIGN_OR_RETURN(const storage::Job job,
                        storage::QueueJob(call.database(), request.course_id(),
                                          {request.warm(), request.new_scale()}));
  *reply.mutable_job() = ToProto(job);
  return absl::OkStatus();
}

absl::Status DescribeJob(Call& call, int64_t job_id, v1::Job& message) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const storage::Job job,
                        storage::GetJob(call.database(), course.key, job_id));
  message = ToProto(job);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::GetJobRequest& request, v1::GetJobResponse& reply) {
  return DescribeJob(call, request.job_id(), *reply.mutable_job());
}

absl::Status Handle(Call& call, const v1::WatchJobRequest& request, v1::WatchJobResponse& reply) {
  return DescribeJob(call, request.job_id(), *reply.mutable_job());
}

absl::Status Handle(Call& call, const v1::ListJobsRequest& request, v1::ListJobsResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(
      std::vector<storage::Job> jobs,
      storage::ListJobs(call.database(), course.key, page.before(), page.fetch_limit()));
  reply.set_next_page_token(
      page.Cut(jobs, [](const storage::Job& last) { return Cursor{.number = last.id}; }));
  for (const storage::Job& job : jobs) *reply.add_jobs() = ToProto(job);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::CancelJobRequest& request, v1::CancelJobResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const storage::Job job,
                        storage::CancelJob(call.database(), course.key, request.job_id()));
  *reply.mutable_job() = ToProto(job);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::ActivateModelRequest& request,
                    v1::ActivateModelResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(storage::Course course, call.FindCourse());
  if (request.model_version() != 0) {
    ABSL_RETURN_IF_ERROR(LoadModel(call.database(), course.key, request.model_version()).status());
  } else if (course.active_model_version == 0) {
    return NoModelError(call.database(), course);
  }
  storage::ExpectedActivation expected;
  if (request.has_expected_model_version()) expected.version = request.expected_model_version();
  if (request.has_expected_pinned()) expected.is_pinned = request.expected_pinned();
  std::optional<storage::Handover> handover;
  if (request.model_version() != 0 && request.model_version() != course.active_model_version) {
    ABSL_ASSIGN_OR_RETURN(handover,
                          PrepareHandover(call.database(), call.backend().models, course.id));
  }
  ABSL_ASSIGN_OR_RETURN(
      course, storage::ActivateModel(call.database(), course.id, request.model_version(),
                                     request.pin(), handover ? &*handover : nullptr, expected));
  ABSL_ASSIGN_OR_RETURN(
      const storage::ModelSummary model,
      storage::GetModel(call.database(), course.key, course.active_model_version));
  ABSL_ASSIGN_OR_RETURN(const AccuracyByVersion accuracy, ReadLiveAccuracy(call, course));
  *reply.mutable_model() = ToProto(model, course, accuracy);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::GetModelRequest& request, v1::GetModelResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  const int64_t version =
      request.model_version() != 0 ? request.model_version() : course.active_model_version;
  if (version == 0) return NoModelError(call.database(), course);
  ABSL_ASSIGN_OR_RETURN(const storage::ModelSummary model,
                        storage::GetModel(call.database(), course.key, version));
  ABSL_ASSIGN_OR_RETURN(const AccuracyByVersion accuracy, ReadLiveAccuracy(call, course));
  *reply.mutable_model() = ToProto(model, course, accuracy);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::ListModelsRequest& request,
                    v1::ListModelsResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(std::vector<storage::ModelSummary> models,
                        storage::ListModels(call.database(), course.key, page.before(),
                                            page.fetch_limit(), request.show_rejected()));
  reply.set_next_page_token(page.Cut(
      models, [](const storage::ModelSummary& last) { return Cursor{.number = last.version}; }));
  ABSL_ASSIGN_OR_RETURN(const AccuracyByVersion accuracy, ReadLiveAccuracy(call, course));
  for (const storage::ModelSummary& model : models) {
    *reply.add_models() = ToProto(model, course, accuracy);
  }
  if (accuracy.contains(0)) *reply.mutable_untrained_live_accuracy() = accuracy.at(0);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::GetTrainingRecordRequest& request,
                    v1::GetTrainingRecordResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const auto view, call.ViewOf(course, request.model_version()));
  if (view->model_version == 0) return NoModelError(call.database(), course);
  DescribeTrainingRecord(view->frozen_model().record, reply);
  reply.set_model_version(view->model_version);
  return absl::OkStatus();
}

}  // namespace

absl::Status NoModelError(storage::Database& database, const storage::Course& course) {
  // One job may be waiting and one running, before the last that has ended.
  constexpr int kJobsOfInterest = 3;
  const std::vector<storage::Job> jobs =
      storage::ListJobs(database, course.key, INT64_MAX, kJobsOfInterest)
          .value_or(std::vector<storage::Job>());
  std::string why;
  const auto ended =
      std::ranges::find_if(jobs, [](const auto& job) { return job.ended_at.has_value(); });
  if (ended != jobs.end() && !ended->failure.empty()) {
    why =
        absl::StrCat("job ", ended->id,
                     ended->state == storage::JobState::kRejected ? " was rejected: " : " failed: ",
                     ended->failure, "; ");
  }
  if (ended != jobs.begin()) {
    absl::StrAppend(&why, "job ", jobs.front().id,
                    " is under way; wait for it with WatchJob or `cogd train --wait`");
  } else {
    absl::StrAppend(&why, why.empty() ? "send its concepts and responses, then " : "to try again, ",
                    "call StartTraining or run `cogd train --wait`");
  }
  return WithReason("NO_MODEL", absl::FailedPreconditionError(absl::StrCat(
                                    "course \"", course.id, "\" has no model yet; ", why)));
}

std::vector<Method> TrainingMethods() {
  Method watch = MethodFor<v1::WatchJobRequest>(Handle);
  watch.is_last = [](const Method::Message& reply) {
    return google::protobuf::DownCastMessage<v1::WatchJobResponse>(reply).job().has_end_time();
  };
  return {MethodFor<v1::StartTrainingRequest>(Handle),
          MethodFor<v1::GetJobRequest>(Handle),
          MethodFor<v1::ListJobsRequest>(Handle),
          MethodFor<v1::CancelJobRequest>(Handle),
          MethodFor<v1::ActivateModelRequest>(Handle),
          MethodFor<v1::GetModelRequest>(Handle),
          MethodFor<v1::ListModelsRequest>(Handle),
          MethodFor<v1::GetTrainingRecordRequest>(Handle),
          watch};
}

}  // namespace cogd
