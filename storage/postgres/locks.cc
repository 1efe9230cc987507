#include "storage/postgres/locks.h"

#include <absl/strings/str_cat.h>

#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

// Reading the course's row puts the lock on the node that has the course.
pqxx::result TakeLock(Transaction& transaction, std::string_view function, int64_t course_key,
                      CourseLock lock) {
  return Run(transaction,
             absl::StrCat("SELECT ", function, "($2, $3) FROM courses WHERE course_key = $1"),
             course_key, static_cast<int32_t>(lock), static_cast<int32_t>(course_key % INT32_MAX));
}

}  // namespace

void PinCourse(Transaction& transaction, int64_t course_key) {
  Run(transaction, "SELECT pin_course($1)", course_key);
}

void LockShared(Transaction& transaction, int64_t course_key, CourseLock lock) {
  TakeLock(transaction, "pg_advisory_xact_lock_shared", course_key, lock);
}

bool TryLockShared(Transaction& transaction, int64_t course_key, CourseLock lock) {
  return TakeLock(transaction, "pg_try_advisory_xact_lock_shared", course_key, lock)
      .one_field()
      .as<bool>();
}

void LockAlone(Transaction& transaction, int64_t course_key, CourseLock lock) {
  TakeLock(transaction, "pg_advisory_xact_lock", course_key, lock);
}

}  // namespace cogd::storage
