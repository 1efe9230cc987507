#pragma once

#include <string>
#include <vector>

#include <absl/time/time.h>

#include "cli/commands/commands.h"

// The subcommands that tell a platform what to act on.
namespace cogd {

// With neither a student nor a group, it is about the whole course.
struct ReviewChoice {
  std::string student_id;
  std::string group_id;
  AsOf due_by;
};

absl::Status PrintDueReviews(const ClientOptions& options, const ReviewChoice& choice);

struct EventChoice {
  std::string cursor;
  std::vector<std::string> kinds;  // As the command prints them. Empty for all.
  absl::Duration wait;
};

absl::Status PrintEvents(const ClientOptions& options, const EventChoice& choice);

}  // namespace cogd
