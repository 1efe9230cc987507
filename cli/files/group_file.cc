#include "cli/files/group_file.h"

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/tables/table_reader.h"
#include "validation/checks.h"

namespace cogd {

absl::StatusOr<std::map<std::string, ListedGroup>> ReadGroups(const std::string& path,
                                                              const ColumnAliases& aliases,
                                                              const FileOptions& options) {
  // In a class list, a column "name" is the student's.
  ABSL_ASSIGN_OR_RETURN(
      TableReader row,
      TableReader::Open(path, {{"group_id", "student_id"}, {"group_name"}, aliases}, options));
  std::map<std::string, ListedGroup> groups;
  ABSL_RETURN_IF_ERROR(row.ForEach([&]() -> absl::Status {
    const std::string_view id = row["group_id"];
    const std::string_view name = row["group_name"];
    ABSL_RETURN_IF_ERROR(CheckId("group_id", id));
    ABSL_RETURN_IF_ERROR(CheckIdIfAny("student_id", row["student_id"]));
    ABSL_RETURN_IF_ERROR(CheckText("group_name", name, kMaxNameBytes));
    ListedGroup& group = groups[std::string(id)];
    if (!name.empty() && group.name && *group.name != name) {
      return absl::InvalidArgumentError(absl::StrCat("group ", Quoted(id), " is named ",
                                                     Quoted(name), " here, but ",
                                                     Quoted(*group.name), " above"));
    }
    if (!name.empty()) group.name = name;
    if (!row["student_id"].empty()) group.student_ids.emplace(row["student_id"]);
    return CheckGroupSize(id, std::ssize(group.student_ids));
  }));
  return groups;
}

}  // namespace cogd
