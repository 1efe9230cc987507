#include "server/rpc/admission/scope.h"

#include <algorithm>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "storage/courses/groups.h"

namespace cogd {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// The error quotes no id, because it is logged.
absl::Status CheckNames(const Scope& scope, const Message& message, const FieldDescriptor& field) {
  const std::string_view name = absl::StripSuffix(field.name(), "s");
  const bool is_student = name.ends_with("student_id");
  if (!is_student && !name.ends_with("group_id")) return absl::OkStatus();
  const auto& covered = is_student ? scope.student_ids : scope.group_ids;
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  for (int i = 0; i < (field.is_repeated() ? reflection.FieldSize(message, &field) : 1); ++i) {
    const std::string id = field.is_repeated() ? reflection.GetRepeatedString(message, &field, i)
                                               : reflection.GetString(message, &field);
    if (!covered || std::ranges::binary_search(*covered, id)) continue;
    return absl::PermissionDeniedError(absl::StrCat(
        "the token is not for the ", is_student ? "student" : "group", " in ", field.name()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Scope> Scope::Of(const storage::Grant& grant, storage::Database& database) {
  if (!grant.is_limited()) return Scope{};
  Scope scope{std::vector{grant.student_id}, grant.group_ids};
  std::ranges::sort(*scope.group_ids);
  if (grant.group_ids.empty() || !grant.course_ids) return scope;
  ABSL_ASSIGN_OR_RETURN(scope.student_ids,
                        storage::ReadMembers(database, grant.course_ids->at(0), grant.group_ids));
  return scope;
}

bool Scope::Covers(std::string_view student_id) const {
  return !student_ids || std::ranges::binary_search(*student_ids, student_id);
}

// NOLINTNEXTLINE(misc-no-recursion): no message of the API contains its own type.
absl::Status Scope::Check(const Message& message) const {
  if (!student_ids) return absl::OkStatus();
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) {
      ABSL_RETURN_IF_ERROR(CheckNames(*this, message, *field));
    } else if (!field->is_repeated()) {
      ABSL_RETURN_IF_ERROR(Check(reflection.GetMessage(message, field)));
    } else {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
        ABSL_RETURN_IF_ERROR(Check(reflection.GetRepeatedMessage(message, field, i)));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace cogd
