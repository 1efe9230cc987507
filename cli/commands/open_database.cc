#include "cli/commands/open_database.h"

#include <optional>

#include <absl/status/status_macros.h>

namespace cogd {

absl::Status OpenDatabase::Migrate(absl::Duration lock_patience, storage::Layout layout) const {
  storage::Database database(url);
  return storage::Migrate(database, lock_patience, layout);
}

absl::StatusOr<OpenDatabase> Open(const DatabaseChoice& choice, FolderUse use) {
  using storage::EmbeddedPostgres;
  if (!choice.url.empty()) return OpenDatabase{.url = choice.url};
  if (use == FolderUse::kExisting && !EmbeddedPostgres::HasData(choice.data_folder)) {
    return absl::NotFoundError(choice.data_folder +
                               " is not a data folder; give the server's --data-dir or "
                               "--database-url, or make one with `cogd migrate`");
  }
  if (use != FolderUse::kOwn) {
    if (const auto url = EmbeddedPostgres::FindRunning(choice.data_folder))
      return OpenDatabase{.url = *url};
  }
  OpenDatabase open;
  ABSL_ASSIGN_OR_RETURN(open.postgres, EmbeddedPostgres::Start(choice.data_folder));
  open.url = open.postgres->url();
  return open;
}

}  // namespace cogd
