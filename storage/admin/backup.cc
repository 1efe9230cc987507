#include "storage/admin/backup.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <utility>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "storage/admin/dump_script.h"
#include "storage/cluster/distribution.h"
#include "storage/courses/deletion.h"
#include "storage/embedded/programs.h"
#include "storage/postgres/link.h"
#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

// Moves the password to the environment, since every user can see a program's arguments.
std::string HidePassword(const std::string& url) {
  const LinkOptions options(PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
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

// The program writes to `output`, and shares this one's standard error.
absl::StatusOr<pid_t> StartProgram(const std::string& name, std::vector<std::string> words,
                                   int output = STDOUT_FILENO) {
  ABSL_ASSIGN_OR_RETURN(const std::filesystem::path folder, FindPostgresPrograms());
  words.insert(words.begin(), folder / name);
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return absl::ErrnoToStatus(error, "cannot start " + words[0]);
  return child;
}

absl::Status AwaitProgram(const std::string& name, pid_t child) {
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
  std::vector<std::string> words = {"--format=custom", "--file", draft, "--dbname",
                                    HidePassword(url)};
  // If this fails, so will pg_dump, with its own words for the cause.
  Database database(url);
  const std::string placements = DescribePlacements(database).value_or("");
  if (!placements.empty()) words.emplace_back("--exclude-extension=citus*");
  ABSL_ASSIGN_OR_RETURN(const pid_t dump, StartProgram("pg_dump", words));
  ABSL_RETURN_IF_ERROR(AwaitProgram("pg_dump", dump));
  if (DescribePlacements(database).value_or("") != placements) {
    return absl::UnavailableError(
        "courses moved between nodes during the backup; make it again once they have arrived");
  }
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
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0)
    return absl::ErrnoToStatus(errno, "cannot make a pipe");
  std::unique_ptr<FILE, int (*)(FILE*)> script(fdopen(pipe_ends[0], "r"), fclose);
  const absl::StatusOr<pid_t> printer = StartProgram(
      "pg_restore", {"--no-owner", "--no-privileges", "--no-comments", "--file=-", "--", file},
      pipe_ends[1]);
  close(pipe_ends[1]);
  ABSL_RETURN_IF_ERROR(printer.status());
  bool has_ended = false;
  const absl::Status status = RunDumpScript(url, script.get(), [&] {
    has_ended = true;
    return AwaitProgram("pg_restore", *printer);
  });
  script.reset();  // Without a reader, pg_restore ends.
  if (!has_ended) AwaitProgram("pg_restore", *printer).IgnoreError();
  ABSL_RETURN_IF_ERROR(status);
  return DeletePartialCourses(database);
}

}  // namespace cogd::storage
