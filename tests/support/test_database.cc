#include "tests/support/test_database.h"

#include <memory>

#include <pqxx/pqxx>

#include "storage/embedded/postgres.h"
#include "storage/postgres/database.h"
#include "storage/postgres/migrate.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"

namespace cogd {

std::string EmptyDatabase(const std::string& options) {
  static const TempFolder folder;
  static const auto postgres = Must(storage::EmbeddedPostgres::Start(folder / "data"));
  static int count = 0;
  const std::string name = "test" + std::to_string(++count);
  RunSql(postgres->url(), "CREATE DATABASE " + name + " " + options);
  return postgres->url() + " dbname=" + name;
}

std::string MigratedDatabase() {
  // A copy is far quicker than the migrations.
  static const std::string name = [] {
    const std::string url = EmptyDatabase();
    storage::Database database(url);
    Must(storage::Migrate(database));
    return url.substr(url.rfind('=') + 1);
  }();
  return EmptyDatabase("TEMPLATE " + name);
}

std::string RunSql(const std::string& url, const std::string& sql) {
  pqxx::connection connection(url);
  const pqxx::result rows = pqxx::nontransaction(connection).exec(sql);
  return rows.empty() ? "" : rows[0][0].c_str();
}

}  // namespace cogd
