#pragma once

#include <string>

#include <absl/status/status.h>

#include "cli/commands/commands.h"
#include "cli/commands/groups.h"

// The subcommands of `cogd students`.
namespace cogd {

struct StudentChoice {
  std::string group_id;
  std::string query;
  std::string order;  // A word of the API's orders.
  std::string concept_id;
  bool is_descending = false;
};

absl::Status PrintStudents(const ClientOptions& options, const StudentChoice& choice);
absl::Status ImportStudentNames(const ClientOptions& options, const RosterFile& file);

}  // namespace cogd
