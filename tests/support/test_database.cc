#include "tests/support/test_database.h"

#include <memory>

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>
#include <pqxx/pqxx>

#include "storage/embedded/postgres.h"
#include "storage/postgres/database.h"
#include "storage/postgres/migrate.h"
#include "tests/support/citus.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"

namespace cogd {

namespace {

// A copy of a distributed database, on every member.
std::string DistributedDatabase() {
  static const Citus citus;
  const auto on_all = [](const std::string& sql) {
    for (int member = 0; member < citus.size(); ++member) RunSql(citus.url(member), sql);
  };
  static int count = 0;
  if (count++ == 0) {
    on_all("CREATE DATABASE model");
    citus.Join("model");
    storage::Database database(citus.url(0, "model"));
    Must(storage::Migrate(database, absl::Minutes(1), storage::Layout::kDistributed));
    on_all("ALTER DATABASE model ALLOW_CONNECTIONS false");
  }
  const std::string name = absl::StrCat("test", count);
  on_all("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = 'model'");
  on_all("CREATE DATABASE " + name + " TEMPLATE model");
  on_all(absl::Substitute(R"sql(
      INSERT INTO pg_db_role_setting
      SELECT (SELECT oid FROM pg_database WHERE datname = '$0'), setrole, setconfig
      FROM pg_db_role_setting JOIN pg_database ON oid = setdatabase WHERE datname = 'model')sql",
                          name));
  // Citus keeps a process and its connections for each database.
  constexpr int kKeptDatabases = 5;
  if (count > kKeptDatabases) {
    on_all(absl::StrCat("DROP DATABASE test", count - kKeptDatabases, " WITH (FORCE)"));
  }
  return citus.url(0, name);
}

}  // namespace

std::string EmptyDatabase(const std::string& options) {
  static const TempFolder folder;
  static const auto postgres = Must(storage::EmbeddedPostgres::Start(folder / "data"));
  static int count = 0;
  const std::string name = "test" + std::to_string(++count);
  RunSql(postgres->url(), "CREATE DATABASE " + name + " " + options);
  return postgres->url() + " dbname=" + name;
}

std::string MigratedDatabase() {
  if (Citus::IsChosen()) return DistributedDatabase();
  // A copy is far quicker than the migrations.
  static const std::string name = [] {
    const std::string url = EmptyDatabase();
    // No test cuts the power, and the benchmarks, which must wait for the disk, never come here.
    RunSql(url, "ALTER SYSTEM SET fsync = off");
    RunSql(url, "SELECT pg_reload_conf()");
    storage::Database database(url);
    Must(storage::Migrate(database));
    return url.substr(url.rfind('=') + 1);
  }();
  return EmptyDatabase("TEMPLATE " + name);
}

void MakeOlder(const std::string& url, const std::string& table, const std::string& column,
               const std::string& interval) {
  RunSql(url,
         absl::Substitute("UPDATE $0 SET $1 = timezone('UTC', timezone('UTC', $1) - interval '$2')",
                          table, column, interval));
}

std::string RunSql(const std::string& url, const std::string& sql) {
  pqxx::connection connection(url);
  const pqxx::result rows = pqxx::nontransaction(connection).exec(sql);
  return rows.empty() ? "" : rows[0][0].c_str();
}

}  // namespace cogd
