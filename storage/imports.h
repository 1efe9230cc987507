#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "storage/database.h"

// The record of a course's imports, and undoing one.
namespace cogd::storage {

// These two have the numbers of the enums in import.proto.
enum class ImportState : uint8_t { kUnfinished = 1, kFinished, kUndone };
enum class CatalogUndoing : uint8_t { kUnchanged = 1, kRestored, kKept };

struct Import {
  int64_t id;
  ImportState state;
  std::string source;
  absl::Time created_at;
  int64_t accepted_count;
};

struct ImportPlan {
  std::string source;
  bool changes_labels = false;  // Or concepts.
  bool changes_records = false;
};

// Copies the tables that the import may change, and returns its id.
absl::StatusOr<int64_t> CreateImport(Database& database, std::string_view course_id,
                                     const ImportPlan& plan);

// Checks that responses may be added to the import. Changes to the catalog after the first such
// call are not the import's.
absl::Status ContinueImport(Database& database, std::string_view course_id, int64_t import_id);
absl::Status FinishImport(Database& database, std::string_view course_id, int64_t import_id,
                          int64_t accepted_count);

// Newest first.
absl::StatusOr<std::vector<Import>> ListImports(Database& database, int64_t course_key,
                                                int64_t before_id, int limit);

struct Undoing {
  int64_t response_count;
  CatalogUndoing catalog;
  int64_t watermark;
};

absl::StatusOr<Undoing> UndoImport(Database& database, std::string_view course_id,
                                   int64_t import_id);

// Those of `exercise_ids` that have neither a response nor a record.
absl::StatusOr<std::vector<std::string>> FindUnanswered(
    Database& database, int64_t course_key, const std::vector<std::string>& exercise_ids);

}  // namespace cogd::storage
