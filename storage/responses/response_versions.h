#pragma once

#include <cstdint>
#include <vector>

#include <absl/status/status.h>

#include "storage/courses/course_row.h"
#include "storage/responses/response_row.h"

// Changes stored responses, and keeps what each sender said, so that an undo can choose again. The
// transaction must have CourseLock::kStoredRows.
namespace cogd::storage {

struct RowChange {
  ResponseRow before;
  ResponseRow after;

  // Whether diagnoses and copies see a difference.
  bool IsCorrection() const;
};

// Stores the rows that differ, and counts the corrections in `change`. ABORTED if another write has
// changed one of them since it was read.
absl::Status WriteRows(Transaction& transaction, int64_t course_key, int64_t stamp,
                       std::vector<RowChange> rows, Change& change);

struct Sending {
  const ResponseRow* before;  // As it was before the batch.
  StoredEvent sent;
};

// A response that has no versions yet also gets one for its first sender.
void WriteVersions(Transaction& transaction, int64_t course_key, int64_t stamp,
                   const std::vector<Sending>& sendings);

// Forgets what an import sent, and returns its responses as the other senders leave them.
std::vector<RowChange> TakeBackVersions(Transaction& transaction, int64_t course_key,
                                        int64_t import_id);

}  // namespace cogd::storage
