#include "storage/embedded/programs.h"

#include <cstdlib>

#include <absl/strings/str_cat.h>

namespace cogd::storage {

absl::StatusOr<std::filesystem::path> FindPostgresPrograms() {
  namespace fs = std::filesystem;
  fs::path folder = fs::read_symlink("/proc/self/exe").parent_path() / COGD_INSTALLED_POSTGRES_BIN;
  if (!fs::exists(folder / "postgres")) folder = COGD_POSTGRES_BIN;
  if (const char* chosen = std::getenv("COGD_POSTGRES_BIN")) folder = chosen;
  if (fs::exists(folder / "postgres")) return fs::canonical(folder);
  return absl::FailedPreconditionError(absl::StrCat("there is no Postgres in ", folder.string(),
                                                    "; set COGD_POSTGRES_BIN to its folder"));
}

}  // namespace cogd::storage
