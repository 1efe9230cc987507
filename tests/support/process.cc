#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "tests/support/eventually.h"

namespace cogd {
namespace {

bool Redirect(int stream, const std::string& path) {
  return dup2(open(path.c_str(), O_WRONLY | O_CLOEXEC), stream) == stream;
}

bool HasEnded(pid_t id) {
  siginfo_t info{};
  return waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

}  // namespace

Process::Process(std::vector<std::string> words) {
  const std::string programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const char* path = std::getenv("PATH");
  words.insert(words.begin(),
               {"/usr/bin/env", "PATH=" + programs + ":" + (path != nullptr ? path : "/usr/bin")});
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const std::string out = streams_.Write("out", "");
  const std::string err = streams_.Write("err", "");

  id_ = fork();
  if (id_ < 0) throw std::runtime_error("cannot start a process");
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (Redirect(STDOUT_FILENO, out) && Redirect(STDERR_FILENO, err)) {
    execv(arguments[0], arguments.data());
  }
  _exit(127);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGTERM);
  kill(id_, SIGCONT);
  waitpid(id_, nullptr, 0);
}

std::string Process::AwaitLog(const std::string& words) const {
  std::string log;
  const auto line_end = [&] { return log.find('\n', log.find(words)); };
  const bool is_settled = Eventually([&] {
    const bool has_ended = HasEnded(id_);
    log = Log();
    return has_ended || line_end() != std::string::npos;
  });
  if (!is_settled || line_end() == std::string::npos) {
    throw std::runtime_error("the log never had \"" + words + "\":\n" + log);
  }
  return log.substr(0, line_end()).substr(log.find(words) + words.size());
}

void Process::Signal(int signal) const {
  if (id_ == 0 || kill(id_, signal) != 0) throw std::runtime_error("the process has gone");
}

Exit Process::Wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), ReadFile(streams_ / "out"),
          ReadFile(streams_ / "err")};
}

std::vector<pid_t> ChildrenOf(pid_t parent) {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::string stat = ReadFile(entry.path() / "stat");
    char state = 0;
    pid_t its_parent = -1;
    std::istringstream(stat.substr(stat.rfind(')') + 1)) >> state >> its_parent;
    if (its_parent == parent && state != 'Z' && !entry.is_symlink()) {
      children.push_back(std::stoi(stat));
    }
  }
  return children;
}

pid_t FindTrainer(pid_t worker) {
  for (const pid_t child : ChildrenOf(worker)) {
    if (ReadFile("/proc/" + std::to_string(child) + "/comm") == "cogd-train\n") return child;
  }
  return 0;
}

Exit RunToEnd(std::vector<std::string> words) { return Process(std::move(words)).Wait(); }

std::string OutputOf(std::vector<std::string> words) {
  Exit exit = RunToEnd(std::move(words));
  if (exit.code != 0) throw std::runtime_error("a command failed: " + exit.err);
  return std::move(exit.out);
}

}  // namespace cogd
