#pragma once

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <string>

#include "storage/embedded/postgres.h"
#include "storage/postgres/migrate.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"

namespace cogd {

// Of an embedded Postgres that this process runs. 0 while it starts.
inline pid_t PostmasterIn(const std::string& data_folder) {
  pid_t id = 0;
  std::ifstream(data_folder + "/postgres/postmaster.pid") >> id;
  return std::ranges::count(ChildrenOf(getpid()), id) > 0 ? id : 0;
}

inline void SignalPostgresIn(const std::string& data_folder, int signal) {
  const pid_t parent = PostmasterIn(data_folder);
  if (parent == 0) throw std::runtime_error("Postgres is not running");
  // The parent first, so that it starts no more children.
  if (signal == SIGSTOP) kill(parent, signal);
  for (const pid_t child : ChildrenOf(parent)) kill(child, signal);
  kill(parent, signal);
}

// A migrated Postgres that no other test uses, and so may be harmed. It comes back if it is killed.
class OwnPostgres {
 public:
  OwnPostgres() {
    storage::Database database(url());
    Must(storage::Migrate(database));
  }

  std::string url() const { return postgres_->url(); }

  std::string data_folder() const { return folder_ / "data"; }

  void SignalAll(int signal) const { SignalPostgresIn(data_folder(), signal); }

 private:
  TempFolder folder_;
  std::unique_ptr<storage::EmbeddedPostgres> postgres_ =
      Must(storage::EmbeddedPostgres::Start(folder_ / "data"));
};

}  // namespace cogd
