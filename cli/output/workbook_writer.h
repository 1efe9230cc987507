#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace cogd {

// Makes an .xlsx workbook of one sheet. Its texts are never taken for numbers or formulas.
class WorkbookWriter {
 public:
  void AddText(std::string_view text);
  // An empty number leaves the cell blank.
  void AddNumber(std::string_view number);
  // Throws std::length_error if the sheet is full.
  void EndRow();

  // The bytes of the file.
  absl::StatusOr<std::string> Finish() const;

 private:
  std::string NextReference();

  std::string rows_;
  std::string cells_;
  int64_t row_count_ = 0;
  int column_count_ = 0;
};

}  // namespace cogd
