#include "storage/migrate.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include <absl/strings/str_cat.h>

#include "storage/sql.h"

namespace cogd::storage {
namespace {

constexpr auto kMigrations = std::to_array<std::string_view>({
#include "migrations.inc"
});
constexpr int64_t kAdvisoryLock = 0x636F6764;  // "cogd"

}  // namespace

absl::Status Migrate(Database& database) {
  return Transact<Writing>(database, [](Transaction& transaction) {
    const auto encoding = transaction.query_value<std::string>("SHOW server_encoding");
    if (encoding != "UTF8") {
      return absl::FailedPreconditionError(absl::StrCat(
          "the database's encoding is ", encoding, "; create one with ENCODING 'UTF8' for cogd"));
    }
    Run(transaction, "SELECT pg_advisory_xact_lock($1)", kAdvisoryLock);
    Run(transaction, R"sql(
        CREATE TABLE IF NOT EXISTS cogd_migrations (
            version integer PRIMARY KEY,
            applied_at timestamptz NOT NULL DEFAULT now()))sql");
    const auto applied =
        transaction.query_value<size_t>("SELECT coalesce(max(version), 0) FROM cogd_migrations");
    if (applied > kMigrations.size()) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the database has schema version ", applied, " but this cogd knows only up to ",
          kMigrations.size(), "; run a later release"));
    }
    for (size_t version = applied + 1; version <= kMigrations.size(); ++version) {
      transaction.exec(kMigrations[version - 1]);
      Run(transaction, "INSERT INTO cogd_migrations (version) VALUES ($1)", version);
    }
    return absl::OkStatus();
  });
}

}  // namespace cogd::storage
