#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <pqxx/pqxx>

#include "storage/postgres/connection.h"
#include "storage/postgres/database.h"

// What the repositories share of libpqxx. Nothing outside storage/ includes this.
//
// A statement that looks up a list of responses hides the list's length in a subquery. For a long
// list, Postgres would otherwise rather read the whole course.
namespace cogd::storage {

// Runs `work`, which returns a Status or StatusOr, and commits only if that is OK.
template <typename Kind, typename Work>
auto Transact(Database& database, const Work& work) {
  using Result = std::invoke_result_t<Work, Transaction&>;
  Result result = absl::UnknownError("the transaction did not start");
  const absl::Status status = database.Use([&](Connection& connection) {
    const std::unique_ptr<Transaction> transaction = connection.Begin<Kind>();
    result = work(*transaction);
    if (result.ok()) transaction->commit();
  });
  if (!status.ok()) result = status;
  return result;
}

// Repeats such a transaction for as long as it ends with ABORTED.
template <typename Work>
auto TransactWithRetries(Database& database, const Work& work) {
  auto result = Transact<Writing>(database, work);
  const auto is_aborted = [&result] {
    if constexpr (std::is_same_v<decltype(result), absl::Status>) {
      return absl::IsAborted(result);
    } else {
      return absl::IsAborted(result.status());
    }
  };
  while (is_aborted()) result = Transact<Writing>(database, work);
  return result;
}

template <typename... Values>
pqxx::result Run(Transaction& transaction, std::string_view sql, const Values&... values) {
  return transaction.exec(sql, pqxx::params(transaction, values...));
}

// Runs one query by itself and converts each of its rows.
template <typename Value, typename... Values>
absl::StatusOr<std::vector<Value>> SelectAll(Database& database, Value (*convert)(pqxx::row_ref),
                                             std::string_view sql, const Values&... values) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    absl::StatusOr<std::vector<Value>> converted(std::in_place);
    for (const pqxx::row_ref row : Run(transaction, sql, values...)) {
      converted->push_back(convert(row));
    }
    return converted;
  });
}

// For the few statements that cost less to run than to plan. Each name must always be used with the
// same `sql`.
template <typename Result, typename Convert, typename... Values>
absl::StatusOr<Result> RunPrepared(Database& database, const char* name, const std::string& sql,
                                   const Convert& convert, const Values&... values) {
  absl::StatusOr<Result> result;
  ABSL_RETURN_IF_ERROR(database.Use([&](Connection& connection) {
    const bool is_prepared = connection.PrepareOnce(name, sql);
    const std::unique_ptr<Transaction> transaction = connection.Begin<Autocommit>();
    const pqxx::params parameters(*transaction, values...);
    const pqxx::result rows = is_prepared ? transaction->exec(pqxx::prepped(name), parameters)
                                          : transaction->exec(sql, parameters);
    transaction->commit();
    result = convert(rows);
  }));
  return result;
}

// One value of each row, as an array for unnest.
template <typename Rows, typename Field>
auto ColumnOf(const Rows& rows, const Field& field) {
  std::vector<std::decay_t<decltype(std::invoke(field, *rows.begin()))>> column;
  column.reserve(rows.size());
  for (const auto& row : rows) column.push_back(std::invoke(field, row));
  return column;
}

inline std::optional<std::string_view> NullIfEmpty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

template <typename Element>
std::vector<Element> ToVector(pqxx::field_ref array) {
  const auto elements = array.as<pqxx::array<Element>>();
  return {elements.begin(), elements.end()};
}

inline std::optional<std::string> ToSqlTime(std::optional<int64_t> unix_micros) {
  if (!unix_micros) return std::nullopt;
  return absl::FormatTime("%E4Y-%m-%d %H:%M:%E6SZ", absl::FromUnixMicros(*unix_micros),
                          absl::UTCTimeZone());
}

// By the clock that all servers share. Citus takes no such function where a statement decides what
// to write, so the value goes there as a parameter.
inline int64_t ReadClock(Transaction& transaction) {
  return transaction.query_value<int64_t>("SELECT unix_micros(now())");
}

// `micros` comes from the SQL function unix_micros.
inline absl::Time ToTime(pqxx::field_ref micros) {
  return absl::FromUnixMicros(micros.as<int64_t>());
}

inline std::optional<absl::Time> ToTimeIfAny(pqxx::field_ref micros) {
  return micros.is_null() ? std::nullopt : std::optional(ToTime(micros));
}

}  // namespace cogd::storage
