#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/embedded/postgres.h"
#include "tests/support/temp_folder.h"

namespace cogd {

// A real cluster of Citus on Unix sockets, from the programs in COGD_CITUS_BIN. Member 0 is the
// coordinator. A member that is killed comes back.
class Citus {
 public:
  static constexpr const char* kMissing = "COGD_CITUS_BIN does not name a Postgres with Citus";

  static bool IsInstalled();
  // Whether the tests of this process are to use it in place of plain Postgres.
  static bool IsChosen();

  explicit Citus(int node_count = 2, int shard_count = 4);

  int size() const { return static_cast<int>(members_.size()); }
  std::string url(int member = 0, const std::string& database = "postgres") const;
  std::string FolderOf(int member) const;

  // Puts Citus into a database that every member has.
  void Join(const std::string& database) const;
  // It starts without courses. Returns its number.
  int AddNode();
  // The member that has the course.
  int NodeOf(const std::string& course_id) const;
  void Move(const std::string& course_id, int node) const;  // Its writers wait meanwhile.

  void Stop(int member) { members_.at(member).reset(); }
  void Start(int member);

 private:
  void Create();
  std::string HostOf(int member) const { return FolderOf(member) + "/socket"; }

  int shard_count_;
  TempFolder folder_;
  std::vector<std::unique_ptr<storage::EmbeddedPostgres>> members_;
};

}  // namespace cogd
