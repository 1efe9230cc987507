#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "storage/courses/courses.h"
#include "storage/postgres/database.h"
#include "validation/response_event.h"

// The record of a course's imports.
namespace cogd::storage {

// These two have the numbers of the enums in import.proto.
enum class ImportState : uint8_t { kUnfinished = 1, kFinished, kUndone };
enum class Overlap : uint8_t { kUnknown, kCopies, kAttempts };

struct Import {
  int64_t id;
  ImportState state;
  std::string source;
  absl::Time created_at;
  int64_t accepted_count;
};

struct ImportPlan {
  std::string source;
  Overlap overlap = Overlap::kUnknown;
};

// Whether a response has no id of its own and perhaps no time of day, so that an equal one in
// another import may be a further attempt.
bool MayBeUndated(const ResponseEvent& event);

// Returns the import's id.
absl::StatusOr<int64_t> CreateImport(Database& database, std::string_view course_id,
                                     const ImportPlan& plan);

// Checks that writes may be added to the import. FAILED_PRECONDITION if it has been undone.
absl::StatusOr<Overlap> ContinueImport(Transaction& transaction, const Course& course,
                                       int64_t import_id);
// If the import's overlap with an earlier one is ambiguous, this undoes it and gives
// FAILED_PRECONDITION.
absl::Status FinishImport(Database& database, std::string_view course_id, int64_t import_id,
                          int64_t accepted_count);

// Clears the sources that may name a student: those that have the id as a word, and those of the
// imports that are the student's own.
void ClearSources(Transaction& transaction, int64_t course_key, std::string_view student_id,
                  const std::vector<int>& own_imports = {});

// Takes an import out of the `sender_ids` of the course's rows in `table`.
void RemoveSender(Transaction& transaction, std::string_view table, int64_t course_key,
                  int64_t import_id);

// Newest first.
absl::StatusOr<std::vector<Import>> ListImports(Database& database, int64_t course_key,
                                                int64_t before_id, int limit);

// Those of `exercise_ids` that have neither a response nor a record.
absl::StatusOr<std::vector<std::string>> FindUnanswered(
    Database& database, int64_t course_key, const std::vector<std::string>& exercise_ids);

}  // namespace cogd::storage
