#pragma once

#include <cstdint>
#include <optional>

#include <absl/status/status.h>

#include "cli/commands/commands.h"
#include "cli/files/course_files.h"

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

absl::Status Import(const ClientOptions& options, const ImportOptions& import);
absl::Status PrintImports(const ClientOptions& options);
absl::Status UndoImport(const ClientOptions& options, int64_t import_id);

}  // namespace cogd
