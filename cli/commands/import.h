#pragma once

#include <cstdint>

#include <absl/status/status.h>

#include "cli/client/importer.h"
#include "cli/commands/commands.h"

namespace cogd {

absl::Status Import(const ClientOptions& options, const ImportOptions& import);
absl::Status PrintImports(const ClientOptions& options);
absl::Status UndoImport(const ClientOptions& options, int64_t import_id);

}  // namespace cogd
