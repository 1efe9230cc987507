#include "tests/support/pgbouncer.h"

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <format>
#include <vector>

#include "tests/support/test_database.h"

namespace cogd {
namespace {

std::string PgBouncerProgram() {
  return std::filesystem::exists("/usr/sbin/pgbouncer") ? "/usr/sbin/pgbouncer" : "pgbouncer";
}

}  // namespace

bool PgBouncer::IsInstalled() { return RunToEnd({PgBouncerProgram(), "--version"}).code == 0; }

PgBouncer::PgBouncer(const std::string& postgres_url, const std::string& mode, int pool_size) {
  std::filesystem::create_directory(folder_ / "socket");
  std::filesystem::permissions(folder_ / "socket", std::filesystem::perms::all);
  // With round robin, one client's transactions keep landing in different sessions.
  folder_.Write(
      "pgbouncer.ini",
      std::format(R"ini([databases]
* = host={}
[pgbouncer]
unix_socket_dir = {}
auth_type = trust
auth_file = {}
pool_mode = {}
default_pool_size = {}
server_round_robin = 1
server_login_retry = 0.1
)ini",
                  RunSql(postgres_url, "SHOW unix_socket_directories"), folder_ / "socket",
                  folder_.Write("users", "\"cogd\" \"\"\n\"app\" \"\"\n"), mode, pool_size));
  Start();
}

// Recent versions take SIGTERM as a request to wait for their clients.
PgBouncer::~PgBouncer() { kill(process_->id(), SIGKILL); }

std::string PgBouncer::Route(const std::string& direct_url) const {
  return direct_url + " port=6432 host=" + folder_ / "socket";
}

void PgBouncer::KillAndRestart() {
  process_->Signal(SIGKILL);
  process_.reset();
  Start();
}

void PgBouncer::Start() {
  std::vector<std::string> words = {PgBouncerProgram(), folder_ / "pgbouncer.ini"};
  // It refuses root, as Postgres does.
  if (geteuid() == 0) {
    words.insert(words.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
                                 "--pdeathsig=KILL"});
  }
  process_ = std::make_unique<Process>(words);
  process_->AwaitLog("process up");
}

}  // namespace cogd
