#include "storage/embedded/account.h"

#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>

#include <absl/strings/str_cat.h>

namespace cogd::storage {
namespace {

namespace fs = std::filesystem;

constexpr uid_t kNobodyId = 65534;
constexpr std::string_view kRootAsNobody = "65534 0 1";

// Empty if other users can reach `folder`.
fs::path FindObstacle(const fs::path& folder) {
  fs::path above;
  for (const fs::path& part : fs::canonical(folder)) {
    above /= part;
    if ((fs::status(above).permissions() & fs::perms::others_exec) == fs::perms::none) return above;
  }
  return {};
}

void ChangeOwner(const fs::path& path, uid_t owner) {
  if (lchown(path.c_str(), owner, owner) != 0) {
    throw fs::filesystem_error("cannot change the owner", path, {errno, std::generic_category()});
  }
}

bool WriteAll(const char* path, std::string_view text) {
  const int file = open(path, O_WRONLY | O_CLOEXEC);
  return file >= 0 && write(file, text.data(), text.size()) == std::ssize(text);
}

}  // namespace

Account Account::Reaching(const std::vector<fs::path>& folders) {
  if (geteuid() != 0) return {Way::kUnchanged, {}};
  for (const fs::path& folder : folders) {
    if (fs::path obstacle = FindObstacle(folder); !obstacle.empty()) {
      return {Way::kNamespace, std::move(obstacle)};
    }
  }
  return {Way::kNobody, {}};
}

void Account::Own(const fs::path& folder) const {
  if (way_ == Way::kUnchanged) return;
  const uid_t owner = way_ == Way::kNobody ? kNobodyId : 0;
  if (struct stat status = {}; stat(folder.c_str(), &status) == 0 && status.st_uid == owner) return;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) ChangeOwner(path, owner);
  ChangeOwner(folder, owner);  // This comes last, because it marks the work as done.
}

// Runs between fork and exec, where only system calls are safe.
bool Account::Become() const {
  switch (way_) {
    case Way::kUnchanged:
      return true;
    case Way::kNobody:
      return setgroups(0, nullptr) == 0 && setgid(kNobodyId) == 0 && setuid(kNobodyId) == 0;
    case Way::kNamespace:
      return unshare(CLONE_NEWUSER) == 0 && WriteAll("/proc/self/setgroups", "deny") &&
             WriteAll("/proc/self/uid_map", kRootAsNobody) &&
             WriteAll("/proc/self/gid_map", kRootAsNobody);
  }
  return false;
}

absl::StatusOr<pid_t> Account::Start(Launch launch) const {
  std::vector<char*> arguments;
  arguments.reserve(launch.arguments.size() + 1);
  for (std::string& argument : launch.arguments) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  const std::array<char*, 1> environment = {nullptr};
  sigset_t no_signals;
  sigemptyset(&no_signals);
  const pid_t parent = getpid();

  const pid_t child = fork();
  if (child < 0) return absl::ErrnoToStatus(errno, "cannot start Postgres");
  if (child > 0) return child;

  if (!Become()) _exit(kRefused);
  // Changing the user clears the death signal, so it is set only now.
  const bool is_ready = prctl(PR_SET_PDEATHSIG, launch.death_signal) == 0 && getppid() == parent &&
                        // A session of its own keeps Ctrl-C from reaching Postgres, so that cogd
                        // can stop it last.
                        setsid() >= 0 && chdir("/") == 0 && dup2(launch.log, STDOUT_FILENO) >= 0 &&
                        dup2(launch.log, STDERR_FILENO) >= 0 &&
                        fcntl(launch.lock, F_SETFD, 0) == 0 &&
                        sigprocmask(SIG_SETMASK, &no_signals, nullptr) == 0;
  if (is_ready) execve(arguments[0], arguments.data(), environment.data());
  _exit(127);
}

std::string Account::Refusal() const {
  if (way_ != Way::kNamespace)
    return "Postgres refuses root, and cogd cannot become the user nobody";
  return absl::StrCat("Postgres refuses root, the user nobody cannot enter ", obstacle_.string(),
                      ", and user namespaces are not allowed here; use folders that other users "
                      "can reach, or run cogd as an ordinary user");
}

}  // namespace cogd::storage
