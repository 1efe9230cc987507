#pragma once

#include <cstdint>

#include "storage/postgres/database.h"

// A transaction takes the locks that it needs in this order, so that none ends in a deadlock:
//
//   1. PinCourse, or HoldCourse, which the course's deletion also waits for.
//   2. CourseLock::kSnapshots.
//   3. CourseLock::kStoredRows.
//   4. Rows of groups, responses, snapshots, models, jobs and carried masteries.
//   5. CourseLock::kVersions, or the course's row in `feeds`.
//   6. The course's row, by LockCourse or AdvanceWatermark.
//   7. Rows of the catalog and of imports.
//   8. The row of `exposures` that counts the course's tests, and then its others.
namespace cogd::storage {

// Advisory locks, which last until the transaction ends. Each value is the first of two keys, and
// must stay the same in every release. The course's hold has one key, so it never collides.
enum class CourseLock : int32_t {
  // Erasures share it. The end of a publication, an activation and the deletion of old models take
  // it alone.
  kSnapshots = 0x636F6764,  // "cogd"
  // Voids and erasures take it alone, because they lock rows in whatever order Postgres finds them.
  // Regrades, which lock in the order of arrival, share it, and so do imports and changes to
  // groups.
  // Other new responses do not need it.
  kStoredRows = 0x636F6765,
  // Those who share kStoredRows take it alone to write the versions of responses.
  kVersions = 0x636F6766,
};

// Keeps Citus from moving the course, which would leave the transaction's other locks behind.
// HoldCourse and LockCourse do this too.
void PinCourse(Transaction& transaction, int64_t course_key);

void LockShared(Transaction& transaction, int64_t course_key, CourseLock lock);
bool TryLockShared(Transaction& transaction, int64_t course_key, CourseLock lock);
void LockAlone(Transaction& transaction, int64_t course_key, CourseLock lock);

}  // namespace cogd::storage
