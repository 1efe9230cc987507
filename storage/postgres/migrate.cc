#include "storage/postgres/migrate.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include <absl/log/log.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "storage/postgres/failures.h"
#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

constexpr auto kMigrations = std::to_array<std::string_view>({
#include "migrations.inc"
#include "storage/cluster/distribution.h"
});
constexpr int64_t kAdvisoryLock = 0x636F6764;  // "cogd"
constexpr std::string_view kLockNotAvailable = "55P03";
constexpr absl::Duration kPauseBetweenTries = absl::Seconds(2);

size_t ReadVersion(Transaction& transaction) {
  if (transaction.query_value<bool>("SELECT to_regclass('cogd_migrations') IS NULL")) return 0;
  return transaction.query_value<size_t>("SELECT coalesce(max(version), 0) FROM cogd_migrations");
}

absl::Status ApplyMissing(Transaction& transaction, Layout layout) try {
  Run(transaction, "SELECT pg_advisory_xact_lock($1)", kAdvisoryLock);
  Run(transaction, R"sql(
      CREATE TABLE IF NOT EXISTS cogd_migrations (
          version integer PRIMARY KEY,
          applied_at timestamptz NOT NULL DEFAULT now()))sql");
  const bool distributes = layout == Layout::kDistributed || IsDistributed(transaction);
  if (distributes) {
    // The nodes need the next settings too, and functions reach them over only one connection.
    transaction.exec(R"sql(
        SET LOCAL citus.propagate_set_commands = local;
        SET LOCAL citus.multi_shard_modify_mode = sequential)sql");
  }
  // Every call that wants a table waits behind a migration that waits for it. A migration reads
  // whole tables, so it needs the plans that other statements must not have.
  transaction.exec(R"sql(
      SET LOCAL lock_timeout = '250ms'; SET LOCAL enable_seqscan = on;
      SET LOCAL enable_bitmapscan = on; SET LOCAL enable_sort = on)sql");
  const size_t first = ReadVersion(transaction) + 1;
  for (size_t version = first; version <= kMigrations.size(); ++version) {
    LOG_IF(INFO, first > 1) << "migrating the database to schema " << version;
    transaction.exec(kMigrations[version - 1]);
    Run(transaction, "INSERT INTO cogd_migrations (version) VALUES ($1)", version);
  }
  return distributes ? Distribute(transaction) : absl::OkStatus();
} catch (const pqxx::insufficient_privilege& error) {
  return absl::FailedPreconditionError(
      absl::StrCat(DescribeFailure(error, /*is_connection_lost=*/false).message(),
                   "; run `cogd migrate` as a role that may create tables and owns cogd's"));
} catch (const pqxx::sql_error& error) {
  if (error.sqlstate() != kLockNotAvailable) throw;
  return absl::DeadlineExceededError(
      "the migration cannot lock cogd's tables, because a long transaction such as a backup is "
      "using them");
}

absl::Status TryToMigrate(Transaction& transaction, Layout layout) {
  const auto encoding = transaction.query_value<std::string>("SHOW server_encoding");
  if (encoding != "UTF8") {
    return absl::FailedPreconditionError(absl::StrCat(
        "the database's encoding is ", encoding, "; create one with ENCODING 'UTF8' for cogd"));
  }
  if (ReadVersion(transaction) < kMigrations.size() || layout == Layout::kDistributed) {
    ABSL_RETURN_IF_ERROR(ApplyMissing(transaction, layout));
  }
  if (const size_t applied = ReadVersion(transaction); applied > kMigrations.size()) {
    return absl::FailedPreconditionError(absl::StrCat("the database has schema version ", applied,
                                                      " but this cogd knows only up to ",
                                                      kMigrations.size(), "; run a later release"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Migrate(Database& database, absl::Duration patience, Layout layout) {
  const absl::Time end = absl::Now() + patience;
  while (true) {
    absl::Status status = Transact<Writing>(
        database, [&](Transaction& transaction) { return TryToMigrate(transaction, layout); });
    if (!absl::IsDeadlineExceeded(status) || absl::Now() >= end) return status;
    LOG(WARNING) << status.message() << "; trying again";
    absl::SleepFor(kPauseBetweenTries);
  }
}

absl::StatusOr<bool> HasSchema(Database& database) {
  return Transact<Autocommit>(database, [](Transaction& transaction) -> absl::StatusOr<bool> {
    return ReadVersion(transaction) > 0;
  });
}

absl::Status WarnOfVerboseErrors(Database database) {
  return Transact<Autocommit>(database, [](Transaction& transaction) {
    LOG_IF(WARNING, transaction.query_value<std::string>("SHOW log_error_verbosity") != "terse")
        << "Postgres may quote students' rows in its log; set its log_error_verbosity to terse";
    return absl::OkStatus();
  });
}

}  // namespace cogd::storage
