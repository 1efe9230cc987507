#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/commands/commands.h"

// The subcommands about overall scores and the evidence for them, through a server.
namespace cogd {

// A part without a value keeps the course's, or the default.
struct ScaleFlags {
  std::optional<double> origin;
  std::optional<double> unit;
  std::vector<std::string> levels;  // NAME[=CUT]
};

// Without students, a group or answers, it is about every student.
struct ScoreChoice {
  std::vector<std::string> student_ids;
  std::string group_id;
  std::vector<std::string> answers;  // EXERCISE=SCORE
  AsOf since;
  AsOf at;
  int64_t model_version = 0;
  ScaleFlags scale;
};

absl::Status PrintScores(const ClientOptions& options, const ScoreChoice& choice);
absl::Status PrintBank(const ClientOptions& options, int64_t model_version);
absl::Status PrintPrecision(const ClientOptions& options);
absl::Status PrintOptions(const ClientOptions& options, bool flagged_only);
absl::Status PrintBias(const ClientOptions& options, const std::string& reference_id,
                       const std::string& focal_id);
absl::Status PrintExposures(const ClientOptions& options);

}  // namespace cogd
