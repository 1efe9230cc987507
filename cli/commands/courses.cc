#include <iostream>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cli/client/client.h"
#include "cli/commands/exam_tables.h"
#include "cli/commands/management.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/course.grpc.pb.h"
#include "model/selection/new_exercises.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using Courses = v1::CourseService::Stub;
using google::protobuf::util::TimeUtil;

TableWriter CourseTable(Format format) {
  return {std::cout,
          format,
          {"course_id", "responses", "watermark", "active_model_version", "pinned",
           "mastery_threshold", "attempt_policy", "retrain_automatically", "min_new_responses",
           "debounce_seconds", "seed", "keep_models", "keep_snapshots", "new_exercise_share",
           "max_exposure", "scale_origin", "scale_unit", "levels"}};
}

void AppendLevel(std::string* out, const v1::Level& level) {
  *out += level.name();
  if (level.has_cut_score()) absl::StrAppend(out, "=", level.cut_score());
}

void AddRow(const v1::Course& course, TableWriter& table) {
  const v1::CourseSettings& settings = course.settings();
  const v1::RetrainingPolicy& retraining = settings.retraining();
  table.Add(
      {course.course_id(), course.response_count(), course.watermark(),
       course.active_model_version(), YesOrNo(course.model_pinned()), settings.mastery_threshold(),
       EnumText(v1::AttemptPolicy_Name(settings.attempt_policy()), "ATTEMPT_POLICY_"),
       YesOrNo(retraining.automatic()), retraining.min_new_responses(),
       static_cast<double>(TimeUtil::DurationToMicroseconds(retraining.debounce())) / 1e6,
       settings.seed(), settings.retention().models(), settings.retention().models_with_snapshots(),
       settings.has_new_exercise_share() ? settings.new_exercise_share() : kDefaultNewExerciseShare,
       settings.max_exposure(), settings.reporting().origin(), settings.reporting().unit(),
       absl::StrJoin(settings.reporting().levels(), ";", AppendLevel)});
}

void Fill(const SettingChanges& changes, v1::CourseSettings& settings) {
  v1::RetrainingPolicy& retraining = *settings.mutable_retraining();
  v1::RetentionPolicy& retention = *settings.mutable_retention();
  if (changes.mastery_threshold) settings.set_mastery_threshold(*changes.mastery_threshold);
  if (changes.attempt_policy)
    settings.set_attempt_policy(static_cast<v1::AttemptPolicy>(*changes.attempt_policy));
  if (changes.max_exposure) settings.set_max_exposure(*changes.max_exposure);
  if (changes.seed) settings.set_seed(*changes.seed);
  if (changes.new_exercise_share) settings.set_new_exercise_share(*changes.new_exercise_share);
  if (changes.retrains_automatically) retraining.set_automatic(*changes.retrains_automatically);
  if (changes.min_new_responses) retraining.set_min_new_responses(*changes.min_new_responses);
  if (changes.debounce) {
    *retraining.mutable_debounce() =
        TimeUtil::MicrosecondsToDuration(absl::ToInt64Microseconds(*changes.debounce));
  }
  if (changes.keeps_monthly_models) retention.set_monthly(*changes.keeps_monthly_models);
  if (changes.kept_models) retention.set_models(*changes.kept_models);
  if (changes.kept_models_with_snapshots)
    retention.set_models_with_snapshots(*changes.kept_models_with_snapshots);
}

template <typename Request, typename Reply>
absl::Status SendSettings(UnaryMethod<Courses, Request, Reply> method, const ClientOptions& options,
                          const SettingChanges& changes, Request request = {}) {
  request.set_course_id(options.course_id);
  Fill(changes, *request.mutable_settings());
  ABSL_ASSIGN_OR_RETURN(*request.mutable_settings()->mutable_reporting(), ToMessage(changes.scale));
  const Client client(options.server);
  ABSL_ASSIGN_OR_RETURN(const Reply reply, client.Call(method, request));
  TableWriter table = CourseTable(options.format);
  AddRow(reply.course(), table);
  ABSL_RETURN_IF_ERROR(table.Finish());
  return client.NoteLeftOut(options.course_id);
}

}  // namespace

absl::Status PrintCourses(const ClientOptions& options) {
  TableWriter table = CourseTable(options.format);
  std::vector<std::string> may_leave_out;
  const auto add_courses = [&](const v1::ListCoursesResponse& page) {
    for (const v1::Course& course : page.courses()) {
      AddRow(course, table);
      if (course.response_count() > 0 &&
          course.settings().attempt_policy() != v1::ATTEMPT_POLICY_ALL) {
        may_leave_out.push_back(course.course_id());
      }
    }
  };
  const Client client(options.server);
  ABSL_RETURN_IF_ERROR(client.ForEachPageOf(&Courses::ListCourses, {}, add_courses));
  ABSL_RETURN_IF_ERROR(table.Finish());
  for (const std::string& course_id : may_leave_out) {
    // The course may have been deleted since it was listed.
    absl::Status status = client.NoteLeftOut(course_id);
    if (!status.ok() && !absl::IsNotFound(status)) return status;
  }
  return absl::OkStatus();
}

absl::Status CreateCourse(const ClientOptions& options, const SettingChanges& changes,
                          const std::string& source_id) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--from", source_id));
  v1::CreateCourseRequest request;
  request.set_source_course_id(source_id);
  return SendSettings(&Courses::CreateCourse, options, changes, request);
}

absl::Status UpdateCourse(const ClientOptions& options, const SettingChanges& changes) {
  if (changes.clears_levels) {
    v1::UpdateCourseRequest request;
    request.set_course_id(options.course_id);
    request.mutable_update_mask()->add_paths("reporting.levels");
    ABSL_RETURN_IF_ERROR(Client(options.server).Call(&Courses::UpdateCourse, request).status());
  }
  return SendSettings(&Courses::UpdateCourse, options, changes);
}

absl::Status DeleteCourse(const ClientOptions& options) {
  return Client(options.server).Get(&Courses::DeleteCourse, options.course_id).status();
}

}  // namespace cogd
