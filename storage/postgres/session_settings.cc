#include "storage/postgres/session_settings.h"

#include <stdexcept>

#include <absl/strings/str_cat.h>
#include <pqxx/pqxx>

namespace cogd::storage {

// A setting is skipped if the server is too old to know it. One with `only_from` is changed only if
// it has that value, and NULL restores the default.
std::string SettingsSql(SettingScope scope) {
  return absl::StrCat("SELECT set_config(name, value, ",
                      scope == SettingScope::kTransaction ? "true" : "false", R"sql()
      FROM (VALUES
          -- A process that is paused inside a transaction must not hold its locks for ever.
          ('idle_in_transaction_session_timeout', '60000', NULL),
          -- Calls and jobs have deadlines of their own, which end a statement by cutting its
          -- connection.
          ('client_connection_check_interval', '100', NULL),
          ('statement_timeout', '0', NULL),
          ('lock_timeout', '0', NULL),
          ('transaction_timeout', '0', NULL),
          -- A statement must see the commits that it has waited for.
          ('default_transaction_isolation', 'read committed', NULL),
          -- An acknowledged write must outlast a crash.
          ('synchronous_commit', 'on', 'off'),
          -- Values must come back exactly as they were sent.
          ('extra_float_digits', '3', NULL),
          ('bytea_output', 'hex', NULL),
          ('array_nulls', 'on', NULL),
          -- Every statement is written for an index that has its rows in order. Postgres would
          -- otherwise read or sort a whole course wherever it takes the course for small.
          ('enable_seqscan', 'off', NULL),
          ('enable_bitmapscan', 'off', NULL),
          ('enable_sort', 'off', NULL),
          -- A sort that cannot be avoided then looks costly enough to compile.
          ('jit', 'off', NULL),
          -- A node of Citus has as long to answer as Postgres has by default.
          ('citus.node_connection_timeout', '5000', '30s'),
          -- A look through all courses is not worth more connections to the nodes.
          ('citus.max_adaptive_executor_pool_size', '1', NULL),
          -- An undo passes all of its import's rows through the coordinator.
          ('citus.max_intermediate_result_size', '-1', NULL),
          -- pg_dump leaves it empty on a pooler's connections.
          ('search_path', NULL, '')) AS wanted (name, value, only_from)
      WHERE current_setting(name, true) = coalesce(only_from, current_setting(name, true))
        -- Postgres on Windows refuses this setting.
        AND NOT (name = 'client_connection_check_interval' AND version() ~ 'windows|mingw|C\+\+'))sql");
}

void CheckSettingsOfRole(Transaction& transaction) {
  for (const auto& [name] : transaction.query<std::string>(R"sql(
           SELECT name FROM pg_settings
           WHERE name IN ('array_nulls', 'synchronous_commit') AND reset_val = 'off'
             AND source IN ('user', 'database user'))sql")) {
    throw std::runtime_error(absl::StrCat("on Citus, cogd's role must not turn ", name,
                                          " off; undo that with ALTER ROLE ... RESET"));
  }
}

}  // namespace cogd::storage
