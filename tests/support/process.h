#pragma once

#include <sys/types.h>

#include <ostream>
#include <string>
#include <vector>

#include "tests/support/temp_folder.h"

namespace cogd {

struct Exit {
  int code;  // Minus the signal, if one ended the process.
  std::string out;
  std::string err;

  friend std::ostream& operator<<(std::ostream& stream, const Exit& exit) {
    return stream << "code " << exit.code << ", out: " << exit.out << ", err: " << exit.err;
  }
};

// A running program. It is asked to stop when this object is destroyed or the test's process dies.
class Process {
 public:
  // `words` are as env(1) takes them: any NAME=VALUE settings, then a command. The programs of
  // this build are on its PATH.
  explicit Process(std::vector<std::string> words);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Waits until a line of standard error has `words`, and returns the rest of that line.
  std::string AwaitLog(const std::string& words) const;
  std::string Log() const { return ReadFile(streams_ / "err"); }
  void Signal(int signal) const;
  Exit Wait();
  pid_t id() const { return id_; }

 private:
  TempFolder streams_;
  pid_t id_ = 0;
};

// Returns the child processes that have not ended.
std::vector<pid_t> ChildrenOf(pid_t parent);

// 0 if the worker has none.
pid_t FindTrainer(pid_t worker);

Exit RunToEnd(std::vector<std::string> words);

// The standard output of a command that must succeed.
std::string OutputOf(std::vector<std::string> words);

}  // namespace cogd
