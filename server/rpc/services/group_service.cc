#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "cogd/v1/group.pb.h"
#include "messages/response_messages.h"
#include "model/course/cancellation.h"
#include "model/gate/notices.h"
#include "queries/group_summary.h"
#include "queries/proficiency.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "server/rpc/services/query_input.h"
#include "storage/courses/groups.h"
#include "storage/training/models.h"
#include "storage/training/snapshots.h"

namespace cogd {
namespace {

constexpr int64_t kMinStudentsOfMean = 5;

v1::Group ToProto(const storage::Group& group) {
  v1::Group message;
  message.set_group_id(group.id);
  message.set_name(group.name);
  message.set_student_count(group.student_count);
  return message;
}

absl::StatusOr<std::vector<std::string>> ToStudentIds(
    std::string_view field, const google::protobuf::RepeatedPtrField<std::string>& ids) {
  ABSL_RETURN_IF_ERROR(CheckCount(field, ids.size(), kMaxGroupSize));
  ABSL_RETURN_IF_ERROR(CheckIds(field, ids));
  return std::vector<std::string>(ids.begin(), ids.end());
}

absl::Status Handle(Call& call, const v1::UpdateGroupRequest& request,
                    v1::UpdateGroupResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckId("group_id", request.group_id()));
  ABSL_RETURN_IF_ERROR(CheckText("name", request.name(), kMaxNameBytes));
  storage::GroupChange change;
  if (request.has_name()) change.name = request.name();
  if (request.has_students()) {
    ABSL_ASSIGN_OR_RETURN(change.student_ids,
                          ToStudentIds("students.student_ids", request.students().student_ids()));
  }
  ABSL_ASSIGN_OR_RETURN(change.added_ids,
                        ToStudentIds("added_student_ids", request.added_student_ids()));
  ABSL_ASSIGN_OR_RETURN(change.removed_ids,
                        ToStudentIds("removed_student_ids", request.removed_student_ids()));
  ABSL_ASSIGN_OR_RETURN(
      const storage::Group group,
      storage::UpdateGroup(call.database(), request.course_id(), request.group_id(), change));
  *reply.mutable_group() = ToProto(group);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::GetGroupRequest& request, v1::GetGroupResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckId("group_id", request.group_id()));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const storage::Roster roster,
                        storage::ReadRoster(call.database(), course.key, request.group_id()));
  *reply.mutable_group() = ToProto(roster.group);
  reply.mutable_student_ids()->Assign(roster.student_ids.begin(), roster.student_ids.end());
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::ListGroupsRequest& request,
                    v1::ListGroupsResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("student_id", request.student_id()));
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(
      std::vector<storage::Group> groups,
      storage::ListGroups(call.database(), course.key, request.student_id(), page.after().id,
                          page.fetch_limit(), call.scope().group_ids));
  reply.set_next_page_token(
      page.Cut(groups, [](const storage::Group& last) { return Cursor{.id = last.id}; }));
  for (const storage::Group& group : groups) *reply.add_groups() = ToProto(group);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::DeleteGroupRequest& request,
                    v1::DeleteGroupResponse& /*reply*/) {
  ABSL_RETURN_IF_ERROR(CheckId("group_id", request.group_id()));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  return storage::DeleteGroup(call.database(), course.key, request.group_id());
}

// By node of the present tree. They are the model's, with the students who have answered since.
absl::StatusOr<std::vector<Norm>> CourseNorms(Call& call, const QueryInput& input) {
  constexpr int64_t kMaxSample = 1000;
  const ConceptTree& tree = input.model().tree;
  const auto sample_size =
      static_cast<int>(std::min(kMaxSample, kMaxSummaryEntries / tree.node_count()));
  ABSL_ASSIGN_OR_RETURN(storage::NormsAndChanges stored,
                        storage::ReadNorms(call.database(), input.course.key,
                                           input.view->model_version, sample_size));
  ABSL_ASSIGN_OR_RETURN(QueryInput sample, ScanQueryInput(call, stored.sample));
  std::map<std::string, Norm> live;
  for (size_t student = 0; student < stored.sample.size(); ++student) {
    ThrowIfCancelled();
    const std::vector<Proficiency> diagnosis = sample.Take(student)->At({})->Diagnose();
    const std::vector<Concept>& concepts = sample.model().tree.concepts();
    for (size_t node = 0; node < concepts.size(); ++node)
      live[concepts[node].id].Add(diagnosis[node]);
  }
  const double weight = static_cast<double>(stored.changed_count) /
                        std::max(1.0, static_cast<double>(stored.sample.size()));
  // A caller could work out a mean of the others from the students that it covers.
  const auto& covered = call.scope().student_ids;
  const int64_t least = kMinStudentsOfMean + (covered ? std::ssize(*covered) : 0);
  std::vector<Norm> norms;
  for (const Concept& node : tree.concepts()) {
    norms.emplace_back(stored.norms[node.id])
        .Replace(stored.sample_norms[node.id], live[node.id], weight);
    if (norms.back().students < least) norms.back() = {};
  }
  return norms;
}

absl::Status Handle(Call& call, const v1::GetGroupSummaryRequest& request,
                    v1::GetGroupSummaryResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckId("group_id", request.group_id()));
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  ABSL_ASSIGN_OR_RETURN(const AsOf start, StartTime(request, at));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const storage::Roster roster,
                        storage::ReadRoster(call.database(), course.key, request.group_id()));
  ABSL_ASSIGN_OR_RETURN(QueryInput input, ScanGroup(call, course, roster.student_ids));
  ABSL_ASSIGN_OR_RETURN(const std::vector<Norm> norms, CourseNorms(call, input));
  *reply.mutable_group() = ToProto(roster.group);
  std::vector<std::vector<Response>> attempts;
  std::vector<std::vector<MasteryRecord>> recorded;
  for (size_t student = 0; student < roster.student_ids.size(); ++student) {
    const StudentTurn stored = input.Take(student);
    attempts.push_back(stored->attempts());
    recorded.emplace_back(stored->options().recorded.begin(), stored->options().recorded.end());
  }
  DescribeGroupSummary(input.served(), roster.student_ids, attempts, recorded, norms, start, at,
                       reply);
  input.SetVersions(reply);
  if (reply.model_version() == 0) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const storage::ModelSummary model,
                        storage::GetModel(call.database(), course.key, reply.model_version()));
  reply.set_concepts_alike(std::ranges::any_of(
      model.provenance.notices, [](const auto& text) { return text.starts_with(kAlikeNotice); }));
  return absl::OkStatus();
}

}  // namespace

std::vector<Method> GroupMethods() {
  return {MethodFor<v1::UpdateGroupRequest>(Handle), MethodFor<v1::GetGroupRequest>(Handle),
          MethodFor<v1::ListGroupsRequest>(Handle), MethodFor<v1::DeleteGroupRequest>(Handle),
          MethodFor<v1::GetGroupSummaryRequest>(Handle)};
}

}  // namespace cogd
