#include "cli/commands/groups.h"

#include <iostream>
#include <map>
#include <string>

#include <absl/status/status_macros.h>

#include "cli/client/group_calls.h"
#include "cli/commands/cells.h"
#include "cli/files/group_file.h"
#include "cli/output/result_columns.h"

namespace cogd {
namespace {

using Groups = v1::GroupService::Stub;

ColumnNames GroupColumns() { return {"group_id", "group_name", "students"}; }

void AddGroup(TableWriter& table, const v1::Group& group) {
  table.Add({group.group_id(), group.name(), group.student_count()});
}

absl::StatusOr<std::vector<v1::Group>> FetchGroups(const Client& client,
                                                   const std::string& course_id,
                                                   const std::string& student_id) {
  v1::ListGroupsRequest request;
  request.set_course_id(course_id);
  request.set_student_id(student_id);
  std::vector<v1::Group> groups;
  ABSL_RETURN_IF_ERROR(client.ForEachPageOf(&Groups::ListGroups, request, [&](const auto& page) {
    groups.insert(groups.end(), page.groups().begin(), page.groups().end());
  }));
  return groups;
}

absl::Status PrintByConcept(const v1::GetGroupSummaryResponse& summary, Format format) {
  TableWriter table(std::cout, format,
                    {"concept_id", "students", "proficiency", "course_proficiency", "lags",
                     "change", "mastered", "blocked", "model_version", "watermark"});
  for (const v1::GroupConcept& each : summary.concepts()) {
    table.Add({each.concept_id(), each.student_count(),
               CellIf(each.has_proficiency(), each.proficiency()),
               CellIf(each.has_course_proficiency(), each.course_proficiency()),
               YesOrNo(each.lags()), CellIf(each.has_change(), each.change()),
               each.mastered_count(), each.blocked_count(), summary.model_version(),
               summary.watermark()});
  }
  return table.Finish();
}

absl::Status PrintByStudent(const v1::GetGroupSummaryResponse& summary, Format format) {
  std::map<std::string_view, int> small_group_of;
  for (int number = 0; number < summary.small_groups_size(); ++number) {
    for (const std::string& id : summary.small_groups(number).student_ids()) {
      small_group_of[id] = number;
    }
  }
  TableWriter table(
      std::cout, format,
      {"student_id", "answers", "proficiency", "change", "mastered", "needs", "small_group",
       "small_group_concept_id", "model_version", "watermark", "new_student"});
  for (const v1::GroupStudent& each : summary.students()) {
    const auto found = small_group_of.find(each.student_id());
    const bool is_placed = found != small_group_of.end();
    table.Add({each.student_id(), each.answer_count(), each.proficiency(),
               CellIf(each.has_change(), each.change()), each.mastered_count(),
               ConceptIdsText(each.needs()), is_placed ? Cell(found->second + 1) : Cell(kNoValue),
               is_placed ? Cell(summary.small_groups(found->second).concept_id()) : Cell(kNoValue),
               summary.model_version(), summary.watermark(), YesOrNo(each.new_student())});
  }
  return table.Finish();
}

}  // namespace

absl::Status ImportGroups(const ClientOptions& options, const RosterFile& file) {
  ABSL_ASSIGN_OR_RETURN(const auto groups, ReadGroups(file.path, file.aliases, file.options));
  const Client client(options.server);
  TableWriter table(std::cout, options.format, GroupColumns());
  for (const auto& [id, group] : groups) {
    v1::UpdateGroupRequest request;
    if (group.name) request.set_name(*group.name);
    request.mutable_students()->mutable_student_ids()->Assign(group.student_ids.begin(),
                                                              group.student_ids.end());
    ABSL_ASSIGN_OR_RETURN(const auto reply, CallOnGroup(client, &Groups::UpdateGroup,
                                                        options.course_id, id, request));
    AddGroup(table, reply.group());
  }
  return table.Finish();
}

absl::Status UpdateGroup(const ClientOptions& options, const std::string& group_id,
                         const GroupEdit& edit) {
  v1::UpdateGroupRequest request;
  ABSL_RETURN_IF_ERROR(CheckText("--name", edit.name.value_or(""), kMaxNameBytes));
  if (edit.name) request.set_name(*edit.name);
  ABSL_RETURN_IF_ERROR(CopyIds("--add", edit.added_ids, *request.mutable_added_student_ids()));
  ABSL_RETURN_IF_ERROR(
      CopyIds("--remove", edit.removed_ids, *request.mutable_removed_student_ids()));
  ABSL_ASSIGN_OR_RETURN(const auto reply, CallOnGroup(Client(options.server), &Groups::UpdateGroup,
                                                      options.course_id, group_id, request));
  TableWriter table(std::cout, options.format, GroupColumns());
  AddGroup(table, reply.group());
  return table.Finish();
}

absl::Status DeleteGroup(const ClientOptions& options, const std::string& group_id) {
  return CallOnGroup(Client(options.server), &Groups::DeleteGroup, options.course_id, group_id)
      .status();
}

absl::Status PrintGroups(const ClientOptions& options, const std::string& student_id) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--student", student_id));
  ABSL_ASSIGN_OR_RETURN(const std::vector<v1::Group> groups,
                        FetchGroups(Client(options.server), options.course_id, student_id));
  TableWriter table(std::cout, options.format, GroupColumns());
  for (const v1::Group& group : groups) AddGroup(table, group);
  return table.Finish();
}

absl::Status PrintMembers(const ClientOptions& options, const std::string& group_id) {
  const Client client(options.server);
  std::vector<v1::Group> groups;
  if (group_id.empty()) {
    ABSL_ASSIGN_OR_RETURN(groups, FetchGroups(client, options.course_id, ""));
  } else {
    groups.emplace_back().set_group_id(group_id);
  }
  TableWriter table(std::cout, options.format, {"group_id", "student_id", "group_name"});
  for (const v1::Group& group : groups) {
    const std::string& id = group.group_id();
    ABSL_ASSIGN_OR_RETURN(const auto reply,
                          CallOnGroup(client, &Groups::GetGroup, options.course_id, id));
    for (const std::string& each : reply.student_ids()) table.Add({id, each, reply.group().name()});
    if (reply.student_ids().empty()) table.Add({id, kNoValue, reply.group().name()});
  }
  return table.Finish();
}

absl::Status PrintGroupSummary(const ClientOptions& options, const std::string& group_id,
                               const SummaryChoice& choice) {
  ABSL_ASSIGN_OR_RETURN(const auto summary,
                        FetchGroupSummary(Client(options.server), options.course_id, group_id,
                                          choice.since, choice.at));
  return (choice.is_by_student ? PrintByStudent : PrintByConcept)(summary, options.format);
}

}  // namespace cogd
