#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace cogd {

inline constexpr size_t kMaxRowBytes = 1 << 20;

using Cells = std::vector<std::string>;

struct Row {
  Cells cells;
  int64_t line = 0;  // Where it starts, from 1.
};

// The rows of a text file or of a worksheet.
class RowSource {
 public:
  virtual ~RowSource() = default;

  // False at the end. After an error, `row` has the line, and the rest cannot be read.
  virtual absl::StatusOr<bool> Next(Row& row) = 0;
  // Says that the header is past, and how many cells it had.
  virtual void ExpectWidth(size_t /*width*/) {}
};

}  // namespace cogd
