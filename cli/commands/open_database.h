#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "storage/embedded/postgres.h"

namespace cogd {

struct DatabaseChoice {
  std::string data_folder = "cogd-data";
  std::string url;  // Empty: the embedded Postgres.
};

struct OpenDatabase {
  std::unique_ptr<storage::EmbeddedPostgres> postgres;  // If this process had to start it.
  std::string url;

  absl::Status Migrate() const;
};

enum class FolderUse : uint8_t {
  kOwn,       // No other process may be using it.
  kShare,     // If a server is using it, through that server's Postgres.
  kExisting,  // The same, and it must have data already.
};

absl::StatusOr<OpenDatabase> Open(const DatabaseChoice& choice, FolderUse use);

}  // namespace cogd
