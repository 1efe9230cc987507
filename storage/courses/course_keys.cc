#include "storage/courses/course_keys.h"

#include <mutex>
#include <string>

#include <absl/base/no_destructor.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

struct RememberedKeys {
  std::mutex mutex;
  absl::flat_hash_map<std::string, int64_t> by_id;
};

RememberedKeys& Remembered() {
  static absl::NoDestructor<RememberedKeys> keys;
  return *keys;
}

}  // namespace

absl::Status NoCourseError(std::string_view id) {
  return absl::NotFoundError(absl::StrCat(
      "course \"", id, "\" does not exist; create it with CreateCourse or `cogd import`"));
}

absl::StatusOr<int64_t> LookUpKey(Transaction& transaction, std::string_view id) {
  const pqxx::result rows =
      Run(transaction, "SELECT course_key FROM course_keys WHERE course_id = $1", id);
  if (rows.empty()) return NoCourseError(id);
  return rows.one_field().as<int64_t>();
}

std::optional<int64_t> RecallKey(std::string_view id) {
  const std::scoped_lock lock(Remembered().mutex);
  const auto found = Remembered().by_id.find(id);
  return found == Remembered().by_id.end() ? std::nullopt : std::optional(found->second);
}

void ForgetKey(std::string_view id) {
  const std::scoped_lock lock(Remembered().mutex);
  Remembered().by_id.erase(id);
}

absl::StatusOr<int64_t> LearnKey(Database& database, std::string_view id) {
  ABSL_ASSIGN_OR_RETURN(const int64_t key,
                        Transact<Autocommit>(database, [&](Transaction& transaction) {
                          return LookUpKey(transaction, id);
                        }));
  const std::scoped_lock lock(Remembered().mutex);
  return Remembered().by_id[id] = key;
}

}  // namespace cogd::storage
