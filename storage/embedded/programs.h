#pragma once

#include <filesystem>

#include <absl/status/statusor.h>

namespace cogd::storage {

// The folder of Postgres's programs: COGD_POSTGRES_BIN, or else the one that was installed with
// cogd, or else the one that it was built with.
absl::StatusOr<std::filesystem::path> FindPostgresPrograms();

}  // namespace cogd::storage
