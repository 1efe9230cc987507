#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "storage/embedded/postgres.h"
#include "storage/postgres/migrate.h"

namespace cogd {

struct DatabaseChoice {
  std::string data_folder = "cogd-data";
  std::string url;  // If it is empty, the embedded Postgres is used.
  absl::Duration lock_patience = absl::Minutes(10);  // How long a migration tries for its locks.
};

struct OpenDatabase {
  std::unique_ptr<storage::EmbeddedPostgres> postgres;  // Null unless this process started it.
  std::string url;

  absl::Status Migrate(absl::Duration lock_patience,
                       storage::Layout layout = storage::Layout::kAsItIs) const;
};

enum class FolderUse : uint8_t {
  kOwn,       // No other process may be using it.
  kShare,     // If a server is using it, that server's Postgres is used.
  kExisting,  // Like the one above, but it must have data already.
};

absl::StatusOr<OpenDatabase> Open(const DatabaseChoice& choice, FolderUse use);

}  // namespace cogd
