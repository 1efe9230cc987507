#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "cli/files/course_files.h"

namespace cogd {

// Reads named columns of a UTF-8 CSV file, row by row, as spreadsheets and people write it: with
// commas, semicolons or tabs, any line ending, empty rows, and a title above the header.
class CsvReader {
 public:
  struct Columns {
    std::vector<std::string_view> required;
    std::vector<std::string_view> optional;
    ColumnAliases aliases;
    // The one required column has the rows' ids, and may be first and unnamed. Every other column
    // with a name is part of the matrix.
    bool is_matrix = false;
    std::vector<std::string> ignored;  // These columns are not part of the matrix.
    // Whether it is an error that an optional column has an alias, but is not in the file.
    bool requires_aliased = true;
  };

  // Reads up to the header. The columns' names must outlive the reader. "-" is standard input.
  static absl::StatusOr<CsvReader> Open(const std::string& path, const Columns& columns);

  // Moves to the next row; false at the end. An error means that the rest cannot be read.
  absl::StatusOr<bool> Next();
  // Calls `take_row` on each row that is left, and adds the place to the first error.
  absl::Status ForEach(absl::FunctionRef<absl::Status()> take_row);

  // Returns an error if the row has cells beyond the header, since its other cells may have
  // shifted.
  absl::Status CheckWidth() const;
  // Empty if the file or the row lacks the column.
  std::string_view operator[](std::string_view column) const;
  bool Has(std::string_view column) const { return places_.contains(column); }
  const std::vector<std::string>& cells() const { return cells_; }

  size_t matrix_width() const { return matrix_places_.size(); }
  const std::string& MatrixName(size_t column) const { return header_[matrix_places_[column]]; }
  std::string_view MatrixCell(size_t column) const { return CellAt(matrix_places_[column]); }

  // 0 if the size is not known, as for a pipe.
  double ShareRead() const;
  const std::string& name() const { return name_; }
  int64_t line() const { return row_line_; }
  // As in "answers.csv line 14".
  std::string Place(int64_t line) const;
  std::string Place() const { return Place(row_line_); }

 private:
  explicit CsvReader(const std::string& path);

  bool AppendLine(std::string& text);
  absl::Status FindHeader(const Columns& columns);
  absl::Status MapColumns(const Columns& columns);
  absl::Status MapMatrix(const Columns& columns);
  std::string_view CellAt(size_t place) const;

  std::string name_;
  std::ifstream file_;
  char delimiter_ = ',';
  std::vector<std::string> header_;
  std::map<std::string_view, size_t> places_;
  std::vector<size_t> matrix_places_;
  std::vector<std::string> cells_;
  uintmax_t size_ = 0;
  uintmax_t bytes_read_ = 0;
  int64_t lines_read_ = 0;
  int64_t row_line_ = 0;
};

}  // namespace cogd
