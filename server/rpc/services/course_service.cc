#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <google/protobuf/util/field_mask_util.h>

#include "cogd/v1/course.pb.h"
#include "messages/record_messages.h"
#include "messages/scale_messages.h"
#include "queries/prerequisites.h"
#include "server/rpc/admission/access.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "storage/courses/catalog.h"
#include "storage/courses/deletion.h"
#include "storage/responses/responses.h"
#include "storage/training/retention.h"

namespace cogd {
namespace {

using google::protobuf::util::FieldMaskUtil;
using google::protobuf::util::TimeUtil;

constexpr absl::Duration kMaxDebounce = absl::Hours(24);

v1::CourseSettings ToProto(const storage::CourseSettings& settings) {
  v1::CourseSettings message;
  message.set_mastery_threshold(settings.mastery_threshold);
  message.set_seed(settings.seed);
  message.set_max_exposure(settings.max_exposure);
  *message.mutable_reporting() = ScaleMessage(settings.reporting);
  if (settings.new_exercise_share) message.set_new_exercise_share(*settings.new_exercise_share);
  message.set_attempt_policy(static_cast<v1::AttemptPolicy>(settings.attempt_policy));
  message.mutable_retention()->set_models(settings.kept_models);
  message.mutable_retention()->set_models_with_snapshots(settings.kept_models_with_snapshots);
  message.mutable_retention()->set_monthly(settings.keeps_monthly_models);
  v1::RetrainingPolicy& policy = *message.mutable_retraining();
  policy.set_automatic(settings.retrain_automatically);
  policy.set_min_new_responses(settings.min_new_responses);
  *policy.mutable_debounce() =
      TimeUtil::MicrosecondsToDuration(absl::ToInt64Microseconds(settings.debounce));
  return message;
}

v1::Course ToProto(const storage::Course& course) {
  v1::Course message;
  message.set_course_id(course.id);
  *message.mutable_settings() = ToProto(course.settings);
  message.set_watermark(course.watermark);
  message.set_response_count(course.response_count);
  message.set_active_model_version(course.active_model_version);
  message.set_model_pinned(course.is_model_pinned);
  *message.mutable_create_time() = ToTimestamp(course.created_at);
  return message;
}

absl::Status Apply(const v1::RetentionPolicy& policy, storage::CourseSettings& settings) {
  if (policy.models() < 0) return BadField("settings.retention.models", "is negative");
  if (policy.models_with_snapshots() < 0) {
    return BadField("settings.retention.models_with_snapshots", "is negative");
  }
  if (policy.has_monthly()) settings.keeps_monthly_models = policy.monthly();
  if (policy.has_models()) settings.kept_models = policy.models();
  if (policy.has_models_with_snapshots())
    settings.kept_models_with_snapshots = policy.models_with_snapshots();
  return absl::OkStatus();
}

// Copies the fields that are present.
absl::Status Apply(const v1::CourseSettings& message, storage::CourseSettings& settings) {
  if (!v1::AttemptPolicy_IsValid(message.attempt_policy())) {
    return BadField("settings.attempt_policy", "is not one that cogd knows");
  }
  if (message.attempt_policy() != v1::ATTEMPT_POLICY_UNSPECIFIED) {
    settings.attempt_policy = static_cast<AttemptPolicy>(message.attempt_policy());
  }
  ABSL_RETURN_IF_ERROR(Apply(message.retention(), settings));
  const v1::RetrainingPolicy& policy = message.retraining();
  if (message.has_mastery_threshold()) settings.mastery_threshold = message.mastery_threshold();
  absl::StatusOr<ReportingScale> reporting = WithChanges(settings.reporting, message.reporting());
  ABSL_RETURN_IF_ERROR(At("settings.reporting", reporting.status()));
  settings.reporting = *std::move(reporting);
  if (message.has_max_exposure()) settings.max_exposure = message.max_exposure();
  if (message.has_seed()) settings.seed = message.seed();
  if (message.has_new_exercise_share()) settings.new_exercise_share = message.new_exercise_share();
  if (policy.has_automatic()) settings.retrain_automatically = policy.automatic();
  if (policy.has_min_new_responses()) settings.min_new_responses = policy.min_new_responses();
  if (policy.has_debounce()) {
    settings.debounce =
        absl::Seconds(policy.debounce().seconds()) + absl::Nanoseconds(policy.debounce().nanos());
  }

  const bool is_share = settings.mastery_threshold > 0 && settings.mastery_threshold < 1;
  if (!is_share) return BadField("settings.mastery_threshold", "must be between 0 and 1");
  if (settings.seed < 0) return BadField("settings.seed", "is negative");
  if (settings.min_new_responses < 1) {
    return BadField("settings.retraining.min_new_responses", "must be at least 1");
  }
  if (settings.debounce < absl::ZeroDuration() || settings.debounce > kMaxDebounce) {
    return BadField("settings.retraining.debounce", "must be from 0 to 24 hours");
  }
  ABSL_RETURN_IF_ERROR(CheckShare("settings.max_exposure", settings.max_exposure));
  return CheckShare("settings.new_exercise_share", settings.new_exercise_share.value_or(0));
}

absl::Status ApplyUpdate(const v1::UpdateCourseRequest& request,
                         storage::CourseSettings& settings) {
  const auto& paths = request.update_mask().paths();
  if (paths.empty()) return Apply(request.settings(), settings);
  // Leaving a field out must never delete models.
  const storage::CourseSettings cleared{.kept_models = 0};
  if (NamesEveryField(request.update_mask())) {
    settings = cleared;
    return Apply(request.settings(), settings);
  }
  for (const std::string& path : paths) {
    if (!FieldMaskUtil::IsValidPath<v1::CourseSettings>(path)) {
      return BadField("update_mask", absl::StrCat("names \"", path, "\", which is not a setting"));
    }
  }
  FieldMaskUtil::MergeOptions replace;
  replace.set_replace_message_fields(true);
  replace.set_replace_repeated_fields(true);
  v1::CourseSettings merged = ToProto(settings);
  FieldMaskUtil::MergeMessageTo(request.settings(), request.update_mask(), replace, &merged);
  settings = cleared;
  return Apply(merged, settings);
}

// The source's, or without one the defaults.
absl::StatusOr<storage::CourseSettings> StartingSettings(Call& call, const std::string& source_id) {
  if (source_id.empty()) return storage::CourseSettings{};
  ABSL_RETURN_IF_ERROR(CheckId("source_course_id", source_id));
  if (!Covers(call.grant(), source_id)) {
    return absl::PermissionDeniedError("the token is not for the source course");
  }
  ABSL_ASSIGN_OR_RETURN(const storage::Course source,
                        storage::GetCourse(call.database(), source_id));
  if (source.active_model_version != 0) {
    // A damaged model would have no earlier one to stand in for it in the new course.
    ABSL_RETURN_IF_ERROR(
        LoadModel(call.database(), source.key, source.active_model_version).status());
  }
  return source.settings;
}

absl::Status Handle(Call& call, const v1::CreateCourseRequest& request,
                    v1::CreateCourseResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(storage::CourseSettings settings,
                        StartingSettings(call, request.source_course_id()));
  ABSL_RETURN_IF_ERROR(Apply(request.settings(), settings));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course,
                        storage::CreateCourse(call.database(), request.course_id(), settings,
                                              request.source_course_id()));
  *reply.mutable_course() = ToProto(course);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::GetCourseRequest& /*request*/,
                    v1::GetCourseResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  *reply.mutable_course() = ToProto(course);
  ABSL_ASSIGN_OR_RETURN(const int64_t left_out, storage::CountLeftOut(call.database(), course));
  reply.set_left_out_response_count(left_out);
  const std::string notice = LeftOutNotice(left_out, course.response_count);
  const bool is_estimate = course.response_count > storage::kLeftOutSampleSize;
  reply.set_left_out_notice(is_estimate && !notice.empty() ? "judging by a sample, " + notice
                                                           : notice);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::ListCoursesRequest& request,
                    v1::ListCoursesResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(std::vector<storage::Course> courses,
                        storage::ListCourses(call.database(), call.grant().course_ids,
                                             page.after().id, page.fetch_limit()));
  reply.set_next_page_token(
      page.Cut(courses, [](const storage::Course& last) { return Cursor{.id = last.id}; }));
  for (const storage::Course& course : courses) *reply.add_courses() = ToProto(course);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::UpdateCourseRequest& request,
                    v1::UpdateCourseResponse& reply) {
  const auto edit = [&](storage::CourseSettings& settings) {
    return ApplyUpdate(request, settings);
  };
  ABSL_ASSIGN_OR_RETURN(const storage::Course course,
                        storage::EditSettings(call.database(), request.course_id(), edit));
  *reply.mutable_course() = ToProto(course);
  return storage::ApplyRetention(call.database(), request.course_id());
}

absl::Status Handle(Call& call, const v1::DeleteCourseRequest& request,
                    v1::DeleteCourseResponse& /*reply*/) {
  ABSL_RETURN_IF_ERROR(storage::DeleteCourse(call.database(), request.course_id()));
  call.backend().models.Forget(request.course_id());
  call.backend().live.Forget(request.course_id());
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::GetConceptTreeRequest& request,
                    v1::GetConceptTreeResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(
      const storage::DescribedTree stored,
      storage::ReadConcepts(call.database(), request.course_id(), request.include_embeddings()));
  for (const Concept& node : stored.tree.concepts()) {
    v1::Concept& message = *reply.add_concepts();
    message.set_concept_id(node.id);
    message.set_parent_id(node.parent_id);
    message.set_name(node.name);
    const auto& [description, embedding] = RecordOf(stored.records, node.id);
    if (!description.empty()) message.set_description(description);
    if (!embedding.empty()) *message.mutable_embedding() = EmbeddingMessage(embedding);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<storage::ConceptChange>> ToConceptChanges(
    const v1::UpdateConceptTreeRequest& request) {
  std::vector<storage::ConceptChange> changes(request.concepts_size());
  EmbeddingLength length;
  for (int i = 0; i < request.concepts_size(); ++i) {
    const v1::Concept& node = request.concepts(i);
    const auto& values = node.embedding().values();
    ConceptRecord record{node.description(), {values.begin(), values.end()}};
    ABSL_RETURN_IF_ERROR(At("concepts", i, CheckRecord(record)));
    ABSL_RETURN_IF_ERROR(At("concepts", i, length.Check(record.embedding)));
    if (node.has_description()) changes[i].description = std::move(record.description);
    if (node.has_embedding()) changes[i].embedding = std::move(record.embedding);
  }
  return changes;
}

absl::Status Handle(Call& call, const v1::UpdateConceptTreeRequest& request,
                    v1::UpdateConceptTreeResponse& reply) {
  if (request.concepts().empty()) return BadField("concepts", "is empty; a tree needs a concept");
  std::vector<Concept> concepts;
  for (const v1::Concept& node : request.concepts()) {
    concepts.push_back({node.concept_id(), node.parent_id(), node.name()});
  }
  const auto place_of = [](int node) { return absl::StrCat("concepts[", node, "]"); };
  ABSL_ASSIGN_OR_RETURN(const ConceptTree tree, BuildTree(std::move(concepts), place_of));
  ABSL_ASSIGN_OR_RETURN(const auto changes, ToConceptChanges(request));
  ABSL_ASSIGN_OR_RETURN(const int64_t watermark,
                        storage::ReplaceTree(call.database(), request.course_id(), tree, changes,
                                             request.import_id()));
  reply.set_watermark(watermark);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::UpdatePrerequisitesRequest& request,
                    v1::UpdatePrerequisitesResponse& reply) {
  std::vector<Prerequisite> prerequisites;
  for (const v1::Prerequisite& each : request.prerequisites()) {
    prerequisites.push_back({each.concept_id(), each.prerequisite_id()});
  }
  ABSL_ASSIGN_OR_RETURN(const int64_t watermark,
                        storage::ReplacePrerequisites(call.database(), request.course_id(),
                                                      prerequisites, request.import_id()));
  reply.set_watermark(watermark);
  return absl::OkStatus();
}

PrerequisiteEvidence EvidenceOn(const CourseView& view, const Prerequisite& prerequisite) {
  if (!view.model) return {};
  const EvidenceByPrerequisite& weighed = view.model->record.prerequisites;
  const auto found = weighed.find(prerequisite);
  return found == weighed.end() ? PrerequisiteEvidence{} : found->second;
}

absl::Status Handle(Call& call, const v1::ListPrerequisitesRequest& request,
                    v1::ListPrerequisitesResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const auto view, call.ViewOf(course));
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  const std::vector<Prerequisite>& all = view->catalog.records.prerequisites;
  std::vector<int64_t> places;
  for (int64_t place = std::max<int64_t>(page.after().number, 0);
       place < std::ssize(all) && std::ssize(places) < page.fetch_limit(); ++place) {
    if (!request.contradicted_only() || EvidenceOn(*view, all[place]).IsContradiction()) {
      places.push_back(place);
    }
  }
  reply.set_next_page_token(page.Cut(places, [](int64_t last) { return Cursor{last + 1}; }));
  for (const int64_t place : places) {
    *reply.add_checks() = DescribePrerequisite(all[place], EvidenceOn(*view, all[place]));
  }
  reply.set_model_version(view->model_version);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::GetAccessRequest& /*request*/,
                    v1::GetAccessResponse& reply) {
  DescribeGrant(call.grant(), reply);
  return absl::OkStatus();
}

}  // namespace

std::vector<Method> CourseMethods() {
  return {MethodFor<v1::CreateCourseRequest>(Handle),
          MethodFor<v1::GetCourseRequest>(Handle),
          MethodFor<v1::ListCoursesRequest>(Handle),
          MethodFor<v1::UpdateCourseRequest>(Handle),
          MethodFor<v1::DeleteCourseRequest>(Handle),
          MethodFor<v1::GetConceptTreeRequest>(Handle),
          MethodFor<v1::UpdateConceptTreeRequest>(Handle),
          MethodFor<v1::UpdatePrerequisitesRequest>(Handle),
          MethodFor<v1::ListPrerequisitesRequest>(Handle),
          MethodFor<v1::GetAccessRequest>(Handle)};
}

}  // namespace cogd
