#include "storage/migrate.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include <absl/strings/str_cat.h>

#include "storage/failures.h"
#include "storage/sql.h"

namespace cogd::storage {
namespace {

constexpr auto kMigrations = std::to_array<std::string_view>({
#include "migrations.inc"
});
constexpr int64_t kAdvisoryLock = 0x636F6764;  // "cogd"

size_t ReadVersion(Transaction& transaction) {
  if (transaction.query_value<bool>("SELECT to_regclass('cogd_migrations') IS NULL")) return 0;
  return transaction.query_value<size_t>("SELECT coalesce(max(version), 0) FROM cogd_migrations");
}

absl::Status ApplyMissing(Transaction& transaction) try {
  Run(transaction, "SELECT pg_advisory_xact_lock($1)", kAdvisoryLock);
  Run(transaction, R"sql(
      CREATE TABLE IF NOT EXISTS cogd_migrations (
          version integer PRIMARY KEY,
          applied_at timestamptz NOT NULL DEFAULT now()))sql");
  for (size_t version = ReadVersion(transaction) + 1; version <= kMigrations.size(); ++version) {
    transaction.exec(kMigrations[version - 1]);
    Run(transaction, "INSERT INTO cogd_migrations (version) VALUES ($1)", version);
  }
  return absl::OkStatus();
} catch (const pqxx::insufficient_privilege& error) {
  return absl::FailedPreconditionError(
      absl::StrCat(DescribeFailure(error, /*is_connection_lost=*/false).message(),
                   "; run `cogd migrate` as a role that may create tables and owns cogd's"));
}

}  // namespace

absl::Status Migrate(Database& database) {
  return Transact<Writing>(database, [](Transaction& transaction) -> absl::Status {
    const auto encoding = transaction.query_value<std::string>("SHOW server_encoding");
    if (encoding != "UTF8") {
      return absl::FailedPreconditionError(absl::StrCat(
          "the database's encoding is ", encoding, "; create one with ENCODING 'UTF8' for cogd"));
    }
    if (ReadVersion(transaction) < kMigrations.size()) {
      ABSL_RETURN_IF_ERROR(ApplyMissing(transaction));
    }
    if (const size_t applied = ReadVersion(transaction); applied > kMigrations.size()) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the database has schema version ", applied, " but this cogd knows only up to ",
          kMigrations.size(), "; run a later release"));
    }
    return absl::OkStatus();
  });
}

}  // namespace cogd::storage
