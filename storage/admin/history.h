#pragma once

#include <cstdint>
#include <string_view>

#include <absl/status/status.h>

#include "storage/courses/courses.h"
#include "storage/postgres/database.h"

// A failover that loses writes, or a restore, takes the database back to numbers that it has given
// out before. A move by logical replication leaves its sequences behind.
namespace cogd::storage {

// Call this before a course's first write in a run of Postgres. If writes may have been lost, the
// watermark jumps to the clock's microseconds, which no lost write has reached.
void NoteRun(Transaction& transaction, int64_t course_key);

// FAILED_PRECONDITION if the course has not reached `watermark`, or a lost write had it.
absl::Status CheckWatermark(Transaction& transaction, const Course& course, int64_t watermark);

// Each of these raises a sequence, if it is below what is stored.
void CatchUpArrivals(Transaction& transaction, int64_t course_key);
void CatchUpIdentity(Transaction& transaction, std::string_view table, std::string_view column);

}  // namespace cogd::storage
