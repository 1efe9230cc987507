#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "storage/courses/courses.h"
#include "storage/postgres/database.h"

// A failover that loses writes, or a restore, takes the database back to numbers that it has given
// out before. A move by logical replication leaves its sequences behind.
namespace cogd::storage {

// Of the Postgres that has a course.
struct History {
  int64_t run;
  std::string name;  // Differs only where writes may have been lost.
  int64_t now;       // In microseconds since 1970.
};

History ReadHistory(Transaction& transaction, int64_t course_key);

// Call this before a course's first write in a run of Postgres. If writes may have been lost, the
// watermark jumps to the clock's microseconds, which no lost write has reached.
void NoteRun(Transaction& transaction, int64_t course_key);

// FAILED_PRECONDITION if the course has not reached `watermark`, or a lost write had it.
absl::Status CheckWatermark(Transaction& transaction, const Course& course, int64_t watermark);

// The sequence's next value. A sequence that is behind `highest_stored` is raised first.
int64_t TakeNumberAbove(Transaction& transaction, std::string_view sequence,
                        int64_t highest_stored);

}  // namespace cogd::storage
