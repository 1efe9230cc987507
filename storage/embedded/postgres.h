#pragma once

#include <sys/types.h>

#include <cstdio>
#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/synchronization/notification.h>

#include "storage/embedded/account.h"

namespace cogd::storage {

// A private Postgres in a data folder, reachable only through a Unix socket. It is started again
// if it dies, and it shuts down cleanly when this object or the process ends.
class EmbeddedPostgres {
 public:
  // Creates the folder if need be, and returns once Postgres takes connections.
  // FAILED_PRECONDITION if another server is using the folder.
  static absl::StatusOr<std::unique_ptr<EmbeddedPostgres>> Start(
      const std::filesystem::path& data_folder);
  // With the Postgres whose programs are in that folder.
  static absl::StatusOr<std::unique_ptr<EmbeddedPostgres>> Start(
      const std::filesystem::path& data_folder, const std::filesystem::path& programs);
  ~EmbeddedPostgres();

  static bool HasData(const std::filesystem::path& data_folder);
  // The URL of the Postgres that another process runs in the folder, if one does.
  static std::optional<std::string> FindRunning(const std::filesystem::path& data_folder);

  std::string url() const;

 private:
  using File = std::unique_ptr<FILE, int (*)(FILE*)>;

  EmbeddedPostgres(std::filesystem::path folder, std::filesystem::path programs);

  absl::Status LockFolder();
  absl::Status CreateClusterIfMissing();
  absl::Status CreateSocketFolder();
  absl::StatusOr<pid_t> Launch(const std::string& program,
                               std::vector<std::string> arguments) const;
  absl::StatusOr<pid_t> LaunchAndWaitUntilReady() const;
  absl::Status Failure(const std::string& program, int wait_status) const;
  void Supervise(std::promise<absl::Status> started) const;

  std::filesystem::path folder_;
  std::filesystem::path programs_;
  std::filesystem::path socket_folder_;
  Account account_;
  File server_lock_{nullptr, fclose};
  // Postgres inherits this lock, and so may hold it for longer.
  File cluster_lock_{nullptr, fclose};
  File log_{nullptr, fclose};
  absl::Notification stopping_;
  std::thread supervisor_;
};

}  // namespace cogd::storage
