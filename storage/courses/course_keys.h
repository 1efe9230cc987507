#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>

#include "storage/postgres/database.h"

// Finds a course's key by its id. Every statement must state the key, because Citus finds the
// course's node by it.
namespace cogd::storage {

absl::Status NoCourseError(std::string_view id);

absl::StatusOr<int64_t> LookUpKey(Transaction& transaction, std::string_view id);

// What this process remembers, for WithKey.
std::optional<int64_t> RecallKey(std::string_view id);
void ForgetKey(std::string_view id);
absl::StatusOr<int64_t> LearnKey(Database& database, std::string_view id);

// Calls `work` with the course's key, mostly without a lookup. A remembered key may be out of date,
// so `work` must give NOT_FOUND unless a course has both that key and that id.
template <typename Work>
std::invoke_result_t<Work, int64_t> WithKey(Database& database, std::string_view id,
                                            const Work& work) {
  if (const std::optional<int64_t> key = RecallKey(id)) {
    auto result = work(*key);
    if (result.ok()) return result;
    ForgetKey(id);
    if (!absl::IsNotFound(result.status())) return result;
  }
  ABSL_ASSIGN_OR_RETURN(const int64_t key, LearnKey(database, id));
  return work(key);
}

}  // namespace cogd::storage
