#include "storage/embedded/postgres.h"

#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <utility>

#include <absl/log/log.h>
#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "storage/embedded/programs.h"
#include "storage/postgres/database.h"
#include "storage/postgres/full_disk.h"

namespace cogd::storage {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kPollInterval = absl::Milliseconds(20);
constexpr absl::Duration kRestartInterval = absl::Milliseconds(500);
constexpr absl::Duration kMaxShutdownWait = absl::Minutes(1);
constexpr int kFastShutdown = SIGINT;
// Postgres crashes when it cannot make the next file of its write-ahead log, which has this size.
constexpr uintmax_t kMinFreeBytes = 16 << 20;

// Every parameter is given, so that no PG* variable can redirect the connection.
std::string UrlOf(const fs::path& socket_folder) {
  return absl::StrCat("host=", socket_folder.string(),
                      " hostaddr='' port=5432 user=cogd dbname=postgres");
}

bool TryLock(FILE* file) { return flock(fileno(file), LOCK_EX | LOCK_NB) == 0; }

// Postgres's log cannot tell of a full disk, because it is on that disk.
bool CheckDisk(const fs::path& folder) {
  std::error_code error;
  const bool has_room = fs::space(folder, error).available >= kMinFreeBytes || error;
  if (!has_room) NoteFullDisk();
  return has_room;
}

}  // namespace

EmbeddedPostgres::EmbeddedPostgres(fs::path folder, fs::path programs)
    : folder_(std::move(folder)),
      programs_(std::move(programs)),
      account_(Account::Reaching({folder_, programs_})) {}

absl::StatusOr<std::unique_ptr<EmbeddedPostgres>> EmbeddedPostgres::Start(
    const fs::path& data_folder) {
  ABSL_ASSIGN_OR_RETURN(const fs::path programs, FindPostgresPrograms());
  return Start(data_folder, programs);
}

absl::StatusOr<std::unique_ptr<EmbeddedPostgres>> EmbeddedPostgres::Start(
    const fs::path& data_folder, const fs::path& programs) try {
  fs::create_directories(data_folder);
  std::unique_ptr<EmbeddedPostgres> postgres(
      new EmbeddedPostgres(fs::canonical(data_folder), programs));
  ABSL_RETURN_IF_ERROR(postgres->LockFolder());
  ABSL_RETURN_IF_ERROR(postgres->CreateClusterIfMissing());
  ABSL_RETURN_IF_ERROR(postgres->CreateSocketFolder());
  std::promise<absl::Status> started;
  std::future<absl::Status> outcome = started.get_future();
  postgres->supervisor_ =
      std::thread(&EmbeddedPostgres::Supervise, postgres.get(), std::move(started));
  ABSL_RETURN_IF_ERROR(outcome.get());
  return postgres;
} catch (const fs::filesystem_error& error) {
  return absl::FailedPreconditionError(absl::StrCat(
      "cannot use the data folder: ", error.path1().string(), ": ", error.code().message()));
}

EmbeddedPostgres::~EmbeddedPostgres() {
  stopping_.Notify();
  if (supervisor_.joinable()) supervisor_.join();
  if (socket_folder_.empty()) return;
  std::error_code ignored;
  fs::remove_all(socket_folder_, ignored);
  fs::remove(folder_ / "socket", ignored);
}

bool EmbeddedPostgres::HasData(const fs::path& data_folder) {
  return fs::exists(data_folder / "postgres");
}

std::optional<std::string> EmbeddedPostgres::FindRunning(const fs::path& data_folder) {
  const File lock(fopen((data_folder / "server.lock").c_str(), "re"), fclose);
  if (lock == nullptr || TryLock(lock.get()) || !fs::is_symlink(data_folder / "socket")) return {};
  return UrlOf(fs::read_symlink(data_folder / "socket"));
}

std::string EmbeddedPostgres::url() const { return UrlOf(socket_folder_); }

absl::Status EmbeddedPostgres::LockFolder() {
  for (const auto& [file, name] :
       {std::pair(&server_lock_, "server.lock"), std::pair(&cluster_lock_, "postgres.lock"),
        std::pair(&log_, "postgres.log")}) {
    const fs::path path = folder_ / name;
    file->reset(fopen(path.c_str(), "ae"));
    if (*file == nullptr) return absl::ErrnoToStatus(errno, "cannot write " + path.string());
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  }
  if (!TryLock(server_lock_.get())) {
    return absl::FailedPreconditionError(absl::StrCat("another cogd is using ", folder_.string(),
                                                      "; stop it, or choose another --data-dir"));
  }
  // After a kill -9, the last server's Postgres may still be shutting down.
  const absl::Time deadline = absl::Now() + kMaxShutdownWait;
  while (!TryLock(cluster_lock_.get())) {
    if (absl::Now() > deadline) {
      return absl::FailedPreconditionError(
          absl::StrCat("an earlier Postgres is still running in ", folder_.string(), "; stop it"));
    }
    absl::SleepFor(kPollInterval);
  }
  return absl::OkStatus();
}

absl::Status EmbeddedPostgres::CreateClusterIfMissing() {
  if (!HasData(folder_)) {
    // The cluster is made under another name, so that an interruption cannot leave a partial one.
    const fs::path draft = folder_ / "postgres.new";
    fs::remove_all(draft);
    fs::create_directory(draft);
    account_.Own(draft);
    ABSL_ASSIGN_OR_RETURN(
        const pid_t initdb,
        Launch("initdb", {"--pgdata", draft, "--username=cogd", "--auth=trust", "--encoding=UTF8",
                          "--no-locale", "--no-instructions"}));
    int status = 0;
    waitpid(initdb, &status, 0);
    if (status != 0) return Failure("initdb", status);
    fs::rename(draft, folder_ / "postgres");
  }
  account_.Own(folder_ / "postgres");
  return absl::OkStatus();
}

absl::Status EmbeddedPostgres::CreateSocketFolder() {
  const fs::path link = folder_ / "socket";
  if (fs::is_symlink(link)) {
    rmdir(fs::read_symlink(link).c_str());  // Left by a server that was killed.
    fs::remove(link);
  }
  // The socket is not in the data folder or $TMPDIR, because its path must be short and libpq
  // splits it at commas. The folder's mode, 700, keeps other users out of the database.
  std::string name = "/tmp/cogd-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) return absl::ErrnoToStatus(errno, "cannot create " + name);
  socket_folder_ = name;
  account_.Own(socket_folder_);
  fs::create_directory_symlink(socket_folder_, link);
  return absl::OkStatus();
}

absl::StatusOr<pid_t> EmbeddedPostgres::Launch(const std::string& program,
                                               std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), programs_ / program);
  return account_.Start({.arguments = std::move(arguments),
                         .log = fileno(log_.get()),
                         .lock = fileno(cluster_lock_.get()),
                         .death_signal = kFastShutdown});
}

absl::StatusOr<pid_t> EmbeddedPostgres::LaunchAndWaitUntilReady() const {
  // The details of an error may quote a student's id, so the log is terse.
  ABSL_ASSIGN_OR_RETURN(
      const pid_t postgres,
      Launch("postgres", {"-D", folder_ / "postgres", "-k", socket_folder_, "-p", "5432", "-c",
                          "listen_addresses=", "-c", "log_checkpoints=off", "-c",
                          "log_error_verbosity=terse"}));
  // There is no time limit, because recovery after a crash can be long.
  while (!Database(url()).Use([](Connection&) {}).ok()) {
    CheckDisk(folder_);
    if (int status = 0; waitpid(postgres, &status, WNOHANG) != 0)
      return Failure("postgres", status);
    if (stopping_.WaitForNotificationWithTimeout(kPollInterval)) break;
  }
  return postgres;
}

absl::Status EmbeddedPostgres::Failure(const std::string& program, int wait_status) const {
  if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == Account::kRefused) {
    return absl::FailedPreconditionError(account_.Refusal());
  }
  if (!CheckDisk(folder_)) {
    return absl::UnavailableError(absl::StrCat(program, " failed: ", kNoSpaceLeft,
                                               "; make room on the disk of ", folder_.string()));
  }
  return absl::InternalError(
      absl::StrCat(program, " failed; the cause is in ", (folder_ / "postgres.log").string()));
}

// Postgres gets its death signal when the thread that started it ends, so one thread starts,
// watches and stops it.
void EmbeddedPostgres::Supervise(std::promise<absl::Status> started) const {
  absl::StatusOr<pid_t> postgres = LaunchAndWaitUntilReady();
  started.set_value(postgres.status());
  if (!postgres.ok()) return;
  while (!stopping_.WaitForNotificationWithTimeout(kRestartInterval)) {
    CheckDisk(folder_);
    if (postgres.ok() && waitpid(*postgres, nullptr, WNOHANG) == 0) continue;
    if (postgres.ok()) {
      LOG(WARNING) << "the embedded Postgres has stopped; starting it again";
    } else {
      LOG_EVERY_N_SEC(WARNING, 30)
          << "the embedded Postgres does not start: " << postgres.status().message();
    }
    postgres = LaunchAndWaitUntilReady();
  }
  if (!postgres.ok()) return;
  kill(*postgres, kFastShutdown);
  waitpid(*postgres, nullptr, 0);
}

}  // namespace cogd::storage
