#pragma once

#include <cstdint>
#include <string_view>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"

namespace cogd::storage {

// It has the numbers of the enum in import.proto.
enum class CatalogUndoing : uint8_t { kUnchanged = 1, kRestored, kKept };

struct Undoing {
  int64_t response_count;
  CatalogUndoing catalog;
  int64_t watermark;
};

// Leaves the course as if the import had never been made, and every other write had.
absl::StatusOr<Undoing> UndoImport(Database& database, std::string_view course_id,
                                   int64_t import_id);

}  // namespace cogd::storage
