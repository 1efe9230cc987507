#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include <absl/status/statusor.h>

#include "cli/files/course_files.h"

namespace cogd {

struct ListedGroup {
  std::optional<std::string> name;
  std::set<std::string> student_ids;
};

// By id. A row without a student only names its group.
absl::StatusOr<std::map<std::string, ListedGroup>> ReadGroups(const std::string& path,
                                                              const ColumnAliases& aliases,
                                                              const FileOptions& options);

}  // namespace cogd
