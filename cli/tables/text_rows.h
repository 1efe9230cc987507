#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "cli/tables/disk_file.h"
#include "cli/tables/row_source.h"

namespace cogd {

// Splits text as RFC 4180 says, with any line ending, and drops spaces outside quotes. Programs
// that write tabs often use no quoting, so there a quote that would swallow other cells is text.
class TextRows : public RowSource {
 public:
  TextRows(DiskFile file, char separator);

  absl::StatusOr<bool> Next(Row& row) override;
  void ExpectWidth(size_t width) override { width_ = width; }

 private:
  absl::Status Refill();
  std::string_view TakePlain(std::string_view& rest) const;
  // `rest` starts at a quote in `row`. If the quote is mere text, `rest` and `cell` are unchanged.
  absl::Status TakeQuoted(std::string_view row, std::string_view& rest, std::string& cell);
  bool SwallowsCells(std::string_view row, std::string_view quoted, std::string_view after) const;

  DiskFile file_;
  char separator_;
  size_t width_ = 0;  // 0 up to the header, where a title may have any quotes.
  std::string buffer_;
  size_t position_ = 0;  // In the buffer.
  int64_t offset_ = 0;   // Of the buffer's end in the file.
  int64_t line_ = 0;
};

}  // namespace cogd
