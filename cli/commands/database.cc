#include <absl/status/status_macros.h>

#include "cli/commands/service.h"
#include "storage/admin/backup.h"

namespace cogd {

absl::Status MigrateDatabase(const DatabaseChoice& choice, bool distributes) {
  ABSL_ASSIGN_OR_RETURN(const OpenDatabase database, Open(choice, FolderUse::kShare));
  return database.Migrate(choice.lock_patience,
                          distributes ? storage::Layout::kDistributed : storage::Layout::kAsItIs);
}

absl::Status BackUpDatabase(const DatabaseChoice& choice, const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const OpenDatabase database, Open(choice, FolderUse::kExisting));
  return storage::BackUp(database.url, path);
}

absl::Status RestoreDatabase(const DatabaseChoice& choice, const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const OpenDatabase database, Open(choice, FolderUse::kOwn));
  return storage::Restore(database.url, path);
}

}  // namespace cogd
