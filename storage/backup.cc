#include "storage/backup.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <libpq-fe.h>

#include "storage/embedded/programs.h"
#include "storage/sql.h"

namespace cogd::storage {
namespace {

// Moves the password to the environment, since every user can see a program's arguments.
std::string HidePassword(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (options == nullptr) return url;  // The program will say what is wrong with it.
  std::string rest;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    if (std::string_view(option->keyword) == "password") {
      setenv("PGPASSWORD", option->val, /*replace=*/1);
    } else {
      absl::StrAppend(&rest, option->keyword, "='",
                      absl::StrReplaceAll(option->val, {{"\\", "\\\\"}, {"'", "\\'"}}), "' ");
    }
  }
  return rest;
}

// The program shares this one's standard error.
absl::Status RunProgram(const std::string& name, std::vector<std::string> words) {
  ABSL_ASSIGN_OR_RETURN(const std::filesystem::path folder, FindPostgresPrograms());
  words.insert(words.begin(), folder / name);
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  pid_t child = 0;
  if (const int error =
          posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ)) {
    return absl::ErrnoToStatus(error, "cannot start " + words[0]);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status == 0 ? absl::OkStatus()
                     : absl::InternalError(name + " failed, for the cause above");
}

}  // namespace

absl::Status BackUp(const std::string& url, const std::filesystem::path& file) {
  // mkstemp also keeps other users from reading it.
  std::string draft = file.string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "cannot write " + file.string());
  close(descriptor);
  const absl::Cleanup remove_draft = [&] { unlink(draft.c_str()); };
  ABSL_RETURN_IF_ERROR(
      RunProgram("pg_dump", {"--format=custom", "--file", draft, "--dbname", HidePassword(url)}));
  if (rename(draft.c_str(), file.c_str()) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot write " + file.string());
}

absl::Status Restore(const std::string& url, const std::filesystem::path& file) {
  Database database(url);
  ABSL_RETURN_IF_ERROR(Transact<Autocommit>(database, [](Transaction& transaction) {
    if (transaction.query_value<bool>("SELECT to_regclass('cogd_migrations') IS NULL")) {
      return absl::OkStatus();
    }
    return absl::FailedPreconditionError(
        "cogd has used this database; restore into a new data folder or an empty database");
  }));
  return RunProgram("pg_restore", {"--single-transaction", "--no-owner", "--no-privileges",
                                   "--dbname", HidePassword(url), "--", file});
}

}  // namespace cogd::storage
