#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "cli/client/client.h"
#include "cli/client/send_responses.h"
#include "cli/files/course_input.h"

// Sends a course's files to a server as one import, for `cogd import` and for uploads alike.
namespace cogd {

// The values of v1::Overlap.
enum class Overlap : uint8_t { kUnspecified, kCopies, kAttempts };

struct ImportOptions {
  CourseFiles files;
  // A new course gets it. If the course exists with another one, nothing is imported.
  std::optional<AttemptPolicy> policy;
  Overlap overlap = Overlap::kUnspecified;
  bool is_dry_run = false;
  bool is_strict = false;  // Nothing is stored if any row is bad.
};

struct ImportOutcome {
  int64_t import_id = 0;  // 0 for a dry run.
  ImportTally tally;
};

// Reads the files to their ends. `files` must outlive the result.
absl::StatusOr<CourseInput> ReadImport(const Client& client, const std::string& course_id,
                                       const CourseFiles& files);
// What there is to say joins the account and the faults of `input`.
absl::StatusOr<ImportOutcome> RunImport(const Client& client, const std::string& course_id,
                                        const ImportOptions& import, CourseInput& input,
                                        ShowSent show);

std::string UndoCommand(const std::string& course_id, int64_t import_id);

}  // namespace cogd
