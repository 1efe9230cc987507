#include "tests/support/citus.h"

#include <cstdlib>
#include <fstream>

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

#include "tests/support/status_matchers.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

constexpr const char* kCreateExtension = "CREATE EXTENSION citus";

std::string ShardOf(const std::string& course_id) {
  return absl::Substitute(R"sql((
      SELECT get_shard_id_for_distribution_column('courses', course_key)
      FROM (SELECT course_key FROM course_keys WHERE course_id = '$0' OFFSET 0) AS own))sql",
                          course_id);
}

}  // namespace

bool Citus::IsInstalled() { return std::getenv("COGD_CITUS_BIN") != nullptr; }

bool Citus::IsChosen() { return IsInstalled() && std::getenv("COGD_TEST_ON_CITUS") != nullptr; }

Citus::Citus(int node_count, int shard_count) : shard_count_(shard_count) {
  while (size() <= node_count) Create();
  Join("postgres");
}

std::string Citus::url(int member, const std::string& database) const {
  return absl::StrCat("host=", HostOf(member), " port=5432 user=cogd dbname=", database);
}

std::string Citus::FolderOf(int member) const { return folder_ / absl::StrCat(member); }

void Citus::Start(int member) {
  members_.at(member) =
      Must(storage::EmbeddedPostgres::Start(FolderOf(member), std::getenv("COGD_CITUS_BIN")));
}

void Citus::Create() {
  const int member = size();
  members_.emplace_back();
  Start(member);
  Stop(member);
  // The short intervals end what a kill has interrupted within a test's patience.
  std::ofstream(FolderOf(member) + "/postgres/postgresql.auto.conf")
      << absl::Substitute(R"(
      shared_preload_libraries = 'citus, pg_stat_statements'
      wal_level = logical
      fsync = off
      max_worker_processes = 32
      max_connections = 200
      citus.shard_count = $0
      citus.local_hostname = '$1'
      citus.node_conninfo = 'sslmode=disable'
      citus.enable_unsafe_triggers = on
      citus.enable_stat_counters = on
      citus.recover_2pc_interval = 1s
      citus.defer_shard_delete_interval = 1s
)",
                          shard_count_, HostOf(member));
  Start(member);
}

void Citus::Join(const std::string& database) const {
  for (int member = 0; member < size(); ++member) {
    RunSql(url(member, database), kCreateExtension);
    RunSql(url(0, database),
           absl::StrCat("SELECT ", member == 0 ? "citus_set_coordinator_host" : "citus_add_node",
                        "('", HostOf(member), "', 5432)"));
  }
}

int Citus::AddNode() {
  Create();
  const int node = size() - 1;
  RunSql(url(node), kCreateExtension);
  RunSql(url(), absl::StrCat("SELECT citus_add_node('", HostOf(node), "', 5432)"));
  return node;
}

int Citus::NodeOf(const std::string& course_id) const {
  const std::string host =
      RunSql(url(), "SELECT nodename FROM pg_dist_shard_placement WHERE shardid = " +
                        RunSql(url(), "SELECT " + ShardOf(course_id)));
  int member = 0;
  while (member < size() && HostOf(member) != host) ++member;
  return member;
}

void Citus::Move(const std::string& course_id, int node) const {
  RunSql(url(), absl::Substitute(
                    "SELECT citus_move_shard_placement($0, '$1', 5432, '$2', 5432, 'block_writes')",
                    RunSql(url(), "SELECT " + ShardOf(course_id)), HostOf(NodeOf(course_id)),
                    HostOf(node)));
}

}  // namespace cogd
