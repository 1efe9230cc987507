#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

namespace cogd {

// Reads named columns of a UTF-8 CSV file, row by row, as spreadsheets and people write it: with
// commas, semicolons or tabs, any line ending, empty rows, and a title above the header.
class CsvReader {
 public:
  struct Columns {
    std::vector<std::string_view> required;
    std::vector<std::string_view> optional;
  };

  // Reads up to the header. The columns' names must outlive the reader.
  static absl::StatusOr<CsvReader> Open(const std::string& path, const Columns& columns);

  // Moves to the next row; false at the end. An error means that the rest cannot be read.
  absl::StatusOr<bool> Next();

  // An error if the row has cells beyond the header, so that the others may have shifted.
  absl::Status CheckWidth() const;
  // Empty if the file or the row lacks the column.
  std::string_view operator[](std::string_view column) const;

  int64_t line() const { return row_line_; }
  // As in "answers.csv line 14".
  std::string Place(int64_t line) const;
  std::string Place() const { return Place(row_line_); }

 private:
  explicit CsvReader(const std::string& path) : path_(path), file_(path, std::ios::binary) {}

  bool AppendLine(std::string& text);
  absl::Status FindHeader(const Columns& columns);
  absl::Status MapColumns(const Columns& columns);

  std::string path_;
  std::ifstream file_;
  char delimiter_ = ',';
  bool is_padded_ = false;  // Whether spaces around cells are layout, as they are in the header.
  std::vector<std::string> header_;
  std::map<std::string_view, size_t> places_;
  std::vector<std::string> cells_;
  int64_t lines_read_ = 0;
  int64_t row_line_ = 0;
};

}  // namespace cogd
