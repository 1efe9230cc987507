#include "storage/cluster/distribution.h"

#include <string_view>

#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

constexpr std::string_view kDistributeSql =
#include "distribute.inc"
    ;

bool HasCitus(Transaction& transaction) {
  return transaction.query_value<bool>("SELECT to_regclass('pg_dist_partition') IS NOT NULL");
}

}  // namespace

bool IsDistributed(Transaction& transaction) {
  return HasCitus(transaction) &&
         !transaction
              .exec("SELECT FROM pg_dist_partition WHERE logicalrelid = to_regclass('courses')")
              .empty();
}

absl::Status Distribute(Transaction& transaction) {
  if (!HasCitus(transaction)) {
    return absl::FailedPreconditionError(
        "the database has no Citus; run CREATE EXTENSION citus in it, and add its nodes");
  }
  if (!transaction.query_value<bool>(R"sql(
          SELECT coalesce(bool_or(groupid = 0) AND bool_or(shouldhaveshards), false)
          FROM pg_dist_node WHERE isactive)sql")) {
    return absl::FailedPreconditionError(
        "Citus does not know its nodes; call citus_set_coordinator_host and then citus_add_node");
  }
  transaction.exec(kDistributeSql);
  return absl::OkStatus();
}

absl::StatusOr<std::string> DescribePlacements(Database& database) {
  return Transact<Autocommit>(database, [](Transaction& transaction) {
    return absl::StatusOr<std::string>(
        IsDistributed(transaction)
            ? transaction.query_value<std::string>("SELECT sum(placementid) FROM pg_dist_placement")
            : "");
  });
}

}  // namespace cogd::storage
