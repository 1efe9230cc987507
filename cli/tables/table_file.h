#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/tables/row_source.h"

namespace cogd {

struct FileOptions {
  std::string encoding;  // Of text files without a byte order mark. Empty for UTF-8.
  std::string sheet;     // Of workbooks with several. Empty for the one that has the columns.
  bool has_literal_ids = false;  // Then NA is an id, and 12.0 is not 12.
  std::string name;              // What messages call the file, if not by its path.
};

// One way to get rows out of a file: with one of the separators, or from one of the sheets.
struct Reading {
  std::string name;  // As in `book.xlsx sheet "Week 2"`.
  std::function<std::unique_ptr<RowSource>()> start;
};

// A text file or an .xlsx workbook, which can be read any number of times.
struct TableFile {
  // "-" is standard input.
  static absl::StatusOr<TableFile> Open(const std::string& path, const FileOptions& options = {});

  // As in "answers.csv line 14".
  std::string Place(const Reading& reading, int64_t line) const;

  std::string name;
  bool is_workbook = false;
  bool has_literal_ids = false;
  std::vector<std::string> sheets;
  std::vector<Reading> readings;
  std::string other_kind;  // What to say if it has no header, and starts like JSON, for example.
};

}  // namespace cogd
