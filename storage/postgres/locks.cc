#include "storage/postgres/locks.h"

#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

int32_t SecondKeyOf(int64_t course_key) { return static_cast<int32_t>(course_key % INT32_MAX); }

}  // namespace

void LockShared(Transaction& transaction, int64_t course_key, CourseLock lock) {
  Run(transaction, "SELECT pg_advisory_xact_lock_shared($1, $2)", static_cast<int32_t>(lock),
      SecondKeyOf(course_key));
}

bool TryLockShared(Transaction& transaction, int64_t course_key, CourseLock lock) {
  return Run(transaction, "SELECT pg_try_advisory_xact_lock_shared($1, $2)",
             static_cast<int32_t>(lock), SecondKeyOf(course_key))
      .one_field()
      .as<bool>();
}

void LockAlone(Transaction& transaction, int64_t course_key, CourseLock lock) {
  Run(transaction, "SELECT pg_advisory_xact_lock($1, $2)", static_cast<int32_t>(lock),
      SecondKeyOf(course_key));
}

}  // namespace cogd::storage
