#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace cogd::storage {

// The user account of the embedded Postgres, which refuses to run as root.
class Account {
 public:
  // An ordinary user runs Postgres as themselves. Root runs it as `nobody` if that user can reach
  // every one of `folders`, and otherwise in a user namespace that maps root to `nobody`.
  static Account Reaching(const std::vector<std::filesystem::path>& folders);

  // Makes the account the owner of a folder and all in it. Throws std::filesystem_error.
  void Own(const std::filesystem::path& folder) const;

  // Starts a program with no environment. It writes to `log`, inherits `lock`, and gets
  // `death_signal` when the calling *thread* ends.
  struct Launch {
    std::vector<std::string> arguments;
    int log;
    int lock;
    int death_signal;
  };
  absl::StatusOr<pid_t> Start(Launch launch) const;

  // Explains the exit code kRefused.
  std::string Refusal() const;
  static constexpr int kRefused = 125;

 private:
  enum class Way : uint8_t { kUnchanged, kNobody, kNamespace };

  Account(Way way, std::filesystem::path obstacle) : way_(way), obstacle_(std::move(obstacle)) {}
  bool Become() const;

  Way way_;
  std::filesystem::path obstacle_;  // The folder that `nobody` cannot enter.
};

}  // namespace cogd::storage
