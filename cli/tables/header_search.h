#pragma once

#include <cstddef>
#include <cstdint>

#include <absl/status/statusor.h>

#include "cli/tables/columns.h"
#include "cli/tables/table_file.h"

namespace cogd {

// Where a table has the ids of its rows.
enum class RowIds : uint8_t { kNamedColumn, kUnnamedFirstColumn, kNone };

struct Header {
  size_t reading = 0;      // Among the file's readings.
  size_t rows_before = 0;  // How many rows come before the data.
  Row row;
  RowIds ids = RowIds::kNamedColumn;
  bool is_made_up = false;  // The file has no header.
};

// Searches the first 20 rows, with each separator or in each sheet.
absl::StatusOr<Header> FindHeader(const TableFile& file, const Columns& columns);
// For a file whose columns are not known: the first row that is about as full as any of the first
// ones, with the separator that gives it most cells. In a workbook, it looks at the first sheet.
absl::StatusOr<Header> GuessHeader(const TableFile& file);

}  // namespace cogd
