#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/commands/commands.h"

// The subcommands of `cogd groups`.
namespace cogd {

struct RosterFile {
  std::string path;
  ColumnAliases aliases;
  FileOptions options;
};

struct GroupEdit {
  std::optional<std::string> name;
  std::vector<std::string> added_ids;
  std::vector<std::string> removed_ids;
};

struct SummaryChoice {
  AsOf since;
  AsOf at;
  bool is_by_student = false;
};

// Replaces the students of each group that the file names.
absl::Status ImportGroups(const ClientOptions& options, const RosterFile& file);
absl::Status UpdateGroup(const ClientOptions& options, const std::string& group_id,
                         const GroupEdit& edit);
absl::Status DeleteGroup(const ClientOptions& options, const std::string& group_id);
absl::Status PrintGroups(const ClientOptions& options, const std::string& student_id);
// Prints a file that ImportGroups can read: of one group, or without an id, of all.
absl::Status PrintMembers(const ClientOptions& options, const std::string& group_id);
absl::Status PrintGroupSummary(const ClientOptions& options, const std::string& group_id,
                               const SummaryChoice& choice);

}  // namespace cogd
