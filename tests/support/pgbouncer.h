#pragma once

#include <memory>
#include <string>

#include "tests/support/process.h"

namespace cogd {

// A real PgBouncer on a Unix socket, in front of an embedded Postgres. It admits the roles "cogd"
// and "app".
class PgBouncer {
 public:
  static constexpr const char* kMissing = "pgbouncer is not on PATH or in /usr/sbin";
  static bool IsInstalled();

  // `mode` is "session" or "transaction".
  PgBouncer(const std::string& postgres_url, const std::string& mode, int pool_size = 20);
  ~PgBouncer();

  // The same role and database as `direct_url` has, through the pooler.
  std::string Route(const std::string& direct_url) const;
  void KillAndRestart();

 private:
  void Start();

  TempFolder folder_;
  std::unique_ptr<Process> process_;
};

}  // namespace cogd
